# report and compare --format html, as Chromium shows them.
# shellcheck shell=bash disable=SC2016 # The quoted parts are JavaScript.
# shellcheck source=shim.bash
. "$SOURCE/tests/scenarios/shim.bash"
# shellcheck source=traces.bash
. "$SOURCE/tests/scenarios/traces.bash"

# browse PAGE [FLAG...] <SCRIPT: runs the script after the page's own, and leaves what it gives to
# answer() in answer.json.
browse() {
	local flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-sync
		--disable-background-networking --disable-component-update --user-data-dir="$PWD/profile")
	skip_when_emulated "Chromium adds nothing there"
	command -v chromium >/dev/null || skip "Chromium is not installed"
	[ "$(id -u)" -ne 0 ] || flags+=(--no-sandbox)
	{
		cat "$1"
		echo '<script>
			const all = selector => [...document.querySelectorAll(selector)];
			const shown = () => all("#kernels tbody tr:not(.detail)").filter(row => row.offsetParent);
			const names = () => shown().map(row => row.cells[0].textContent);
			const sort = title => all("#kernels th button").find(b => b.textContent == title).click();
			const answer = value => document.body.dataset.answer = btoa(JSON.stringify(value));'
		echo "{ $(cat) }</script>"
	} >probed.html
	chromium "${flags[@]}" "${@:2}" --enable-logging=stderr --dump-dom "file://$PWD/probed.html" 2>browser.log |
		sed -n 's/.*<body data-answer="\([^"]*\)".*/\1/p' | base64 -d >answer.json
	[ -s answer.json ] || fail "the script gave no answer:"$'\n'"$(grep CONSOLE browser.log || tail browser.log)"
}

test_the_report_sorts_filters_and_draws() {
	trace <<-END
		fact mode time
		fact simulated 1
		launch alpha ns=9000 times=3
		launch beta ns=100000 times=6
		launch beta ns=120000 times=2
		launch <img%20src=x%20onerror=document.title=1></script>%22%1b ns=20000
	END
	npuinject report run -o page.html
	expect_no_match page.html '(src|href)=["'\'']|url\(|@import'
	browse page.html --blink-settings=preferredColorScheme=0 <<-'END'
		const first = names(), paper = () => getComputedStyle(document.body).backgroundColor;
		const bars = all(".detail figure:first-child rect title").map(tip => parseInt(tip.textContent));
		const dots = all(".detail figure:last-child circle").map(dot => dot.textContent);
		const dark = paper();
		all("header button")[0].click();
		sort("Median");
		sort("Median");
		const sorted = names();
		Object.assign(all("input")[0], { value: "ALP" }).oninput();
		shown()[0].click();
		answer({ first, bars, dots, sorted, filtered: names(), papers: [dark, paper()],
			open: all(".detail").filter(row => row.offsetParent).length,
			intruders: all("img").length, uses: all(".uses i").length, badge: all(".badge")[0].textContent,
			lost: all("svg").filter(picture => /NaN|undefined/.test(picture.innerHTML)).length });
	END
	expect_json answer.json '"<img src=x onerror=document.title=1></script>\"\\x1b" as $odd | . == {
		first: ["beta", "alpha", $odd], bars: [6, 2], dots: ([range(6) | "100 us"] + ["120 us", "120 us"]),
		sorted: ["alpha", $odd, "beta"], filtered: ["alpha"], open: 1, intruders: 0, uses: 5, lost: 0,
		papers: ["rgb(15, 18, 24)", "rgb(245, 246, 248)"], badge: "Simulated"}'
}

test_a_comparison_shows_base_against_new() {
	for repetition in 0 1 2; do
		trace "$repetition" <<<$'launch steady ns=50000 times=20\nlaunch slow ns=10000 times=20\nlaunch gone ns=1000'
	done
	npuinject report run -o base.json && rm -r run
	for repetition in 0 1 2; do
		trace "$repetition" <<<$'launch steady ns=50000 times=20\nlaunch slow ns=13000 times=20'
	done
	expect_status 1 npuinject compare base.json run -o page.html
	browse page.html <<-'END'
		const first = names();
		sort("Change");
		answer({ first, sorted: names(), verdict: all(".tile.bad b")[0].textContent,
			medians: all(".detail text").map(text => text.textContent).filter(text => /median/.test(text)),
			intervals: all("svg.change").length,
			lost: all("svg").filter(picture => /NaN|undefined/.test(picture.innerHTML)).length });
	END
	expect_json answer.json '(.first | .[0] == "slow" and length == 3) and del(.first) == {
		sorted: ["slow", "steady", "gone"], verdict: "regression",
		medians: ["median 10 us", "median 13 us"], intervals: 2, lost: 0}'
}

test_findings_come_with_their_stacks() {
	expect_status 1 npuinject check --strict --sim -o run "$BUILD/gallery/off_by_one"
	npuinject report run --format html >page.html
	expect_match page.html '<pre class="finding bad">ERROR: overflow'
	expect_match page.html '#[0-9]+ main '
	npuinject export run --format perfetto >timeline.json
	expect_json timeline.json '.traceEvents | map(select(.cat == "finding"))[0] |
		.name == "overflow" and .ph == "I" and (.args.stack | length) > 0'
}

test_a_million_launches_stay_under_five_megabytes() {
	trace <<<$'fact mode time\nlaunch many ns=5000 times=1000000 kernels=5000'
	npuinject report run -o page.html
	[ "$(stat -c %s page.html)" -lt 5000000 ] || fail "$(ls -l page.html)"
	expect_match page.html 'format json has [0-9,]+ more rows'
}
