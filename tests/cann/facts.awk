# Turns our declarations into C++ assertions about CANN's.
# Usage: awk -v ours=DIR -v list=FILE -f facts.awk THEIRS OURS
#
# Both inputs come from `cc -E -dD`. Each of our declarations is repeated after CANN's headers with
# our_ before its name, so that the names within it mean what CANN says; those are checked in
# their turn. The list gets a line for each name: its kind, itself, and "checked" or "absent".
# A declaration of a form that is not known here is an error, so none can be passed over.

function give_up(declaration) {
	print "cannot check this declaration: " declaration >"/dev/stderr"
	failed = 1
}

function trim(text) {
	gsub(/^ +| +$/, "", text)
	return text
}

function present(kind, name) {
	print kind, name, (name in theirs ? "checked" : "absent") >list
	return name in theirs
}

function claim(condition, name, what) {
	printf "static_assert(%s, \"disagrees: %s: %s\");\n", condition, name, what
}

# What CANN lacks keeps its own name, for the declarations that use it.
function our_name(name) {
	return name in theirs ? "our_" name : name
}

# Splits a declarator into head, name and tail, which are globals.
function split_declarator(text) {
	if (match(text, /\(\* *[A-Za-z_0-9]+\)/))
		RLENGTH--
	else if (match(text, /[A-Za-z_0-9]+ *[[(]/))
		RLENGTH--
	else
		match(text, /[A-Za-z_0-9]+$/)
	tail = substr(text, RSTART + RLENGTH)
	head = trim(substr(text, 1, RSTART + RLENGTH - 1))
	match(head, /[A-Za-z_0-9]+$/)
	name = substr(head, RSTART)
	head = substr(head, 1, RSTART - 1)
}

function check_constant(constant) {
	if (present("constant", constant))
		claim("same_value(our_" constant ", " constant ")", constant, "value")
}

function check_enumeration(body, type,    count, items, i) {
	count = split(body, items, ",")
	if (trim(items[count]) == "")
		count--
	print "enum " (type == "" || type in theirs ? "" : type) " {"
	for (i = 1; i <= count; i++) {
		items[i] = trim(items[i])
		match(items[i], /^[A-Za-z_0-9]+/)
		print our_name(substr(items[i], 1, RLENGTH)) substr(items[i], RLENGTH + 1) ","
		items[i] = substr(items[i], 1, RLENGTH)
	}
	print "};"
	for (i = 1; i <= count; i++)
		check_constant(items[i])
	if (type != "" && present("type", type))
		claim("agree<cann_enum, " type ">()", type, "not an enumeration of 4 bytes")
}

function check_record(keyword, body, type,    count, fields, i, ours) {
	ours = our_name(type)
	print keyword, ours, "{" body "};"
	if (!present("type", type))
		return
	claim("sizeof(" ours ") == sizeof(" type ")", type, "size")
	claim("alignof(" ours ") == alignof(" type ")", type, "alignment")
	count = split(body, fields, ";") - 1
	for (i = 1; i <= count; i++) {
		if (fields[i] ~ /[{:]/ || (fields[i] ~ /,/ && fields[i] !~ /\(/))
			return give_up(type ":" fields[i])
		split_declarator(trim(fields[i]))
		if (name ~ /^padding[0-9]*$/)
			continue
		print "field", type "." name, "checked" >list
		claim("offsetof(" ours ", " name ") == offsetof(" type ", " name ")",
		      type "." name, "offset")
		claim("agree<decltype(" ours "::" name "), decltype(" type "::" name ")>()",
		      type "." name, "type")
	}
}

function check_opaque(keyword, type) {
	if (present("type", type))
		claim("std::is_class_v<" type "> || std::is_union_v<" type ">", type,
		      "not a structure")
	else
		print keyword, type ";"
}

function check_declarator(kind, text) {
	split_declarator(text)
	if (name == "cann_enum")
		return
	print head our_name(name) tail ";"
	if (!present(kind, name))
		return
	if (kind == "type")
		claim("agree<our_" name ", " name ">()", name, "type")
	else
		claim("agree<decltype(our_" name "), decltype(" name ")>()", name, "signature")
}

function check_declaration(text,    words, body, type) {
	split(text, words, " ")
	if (match(text, /[{].*[}]/)) {
		body = substr(text, RSTART + 1, RLENGTH - 2)
		type = trim(substr(text, RSTART + RLENGTH))
	}
	if (text ~ /^(typedef )?enum ([A-Za-z_0-9]+ )?[{][^{]*[}] ?[A-Za-z_0-9]*$/)
		check_enumeration(body, type)
	else if (text ~ /^typedef (struct|union) ([A-Za-z_0-9]+ )?[{].*[}] [A-Za-z_0-9]+$/)
		check_record(words[2], body, type)
	else if (text ~ /^typedef struct __attribute__\(\(packed\)\) [{].*[}] [A-Za-z_0-9]+$/)
		check_record("struct " words[3], body, type)
	else if (text ~ /^(struct|union) [A-Za-z_0-9]+ [{].*[}]$/)
		check_record(words[1], body, words[2])
	else if (text ~ /^typedef (struct|union) [A-Za-z_0-9]+ [A-Za-z_0-9]+$/)
		check_opaque(words[2], words[4])
	else if (text ~ /^typedef [^{,]*(\([^{]*)?$/)
		check_declarator("type", text)
	else if (text ~ /^[^{=]*\)$/)
		check_declarator("function", text)
	else
		give_up(text)
}

# A header of theirs that left packing on would pack our copies too.
BEGIN {
	print "#pragma pack()"
}

FILENAME == ARGV[1] {
	if (!/^# /)
		for (i = split($0, tokens, /[^A-Za-z_0-9]+/); i; i--)
			theirs[tokens[i]]
	next
}

/^# [0-9]/ {
	in_ours = index($0, "\"" ours "/") > 0
	next
}

!in_ours {
	next
}

# Include guards have no value, the table's macros have parameters, and an attribute is no constant.
/^#define [A-Za-z_0-9]+ +[^ ]/ && !/__attribute__/ {
	constant = $2
	$1 = $2 = ""
	print "constexpr auto " our_name(constant) " =" $0 ";"
	check_constant(constant)
	next
}

!/^#/ {
	gsub(/__attribute__\(\(visibility\("default"\)\)\)/, "")
	gsub(/_Bool/, "bool")
	count = split($0, pieces, ";")
	for (piece = 1; piece <= count; piece++) {
		pending = pending " " pieces[piece]
		depth += gsub(/[{]/, "&", pieces[piece]) - gsub(/[}]/, "&", pieces[piece])
		if (piece == count)
			break
		if (depth) {
			pending = pending ";"
			continue
		}
		gsub(/[ \t]+/, " ", pending)
		check_declaration(trim(pending))
		pending = ""
	}
}

END {
	exit failed
}
