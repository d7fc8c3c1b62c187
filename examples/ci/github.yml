# For .github/workflows/ of a project like examples/template, with the result of `make baseline`
# committed. The runner needs npuinject on PATH. On one with an NPU and CANN's environment, set
# ARCH to the chip's, such as dav-c220-vec. docs/gate.md has the rest.
name: Kernel times
on: pull_request
permissions:
  contents: read

jobs:
  compare:
    runs-on: self-hosted
    env:
      ARCH: sim
    steps:
      - uses: actions/checkout@v4
      - run: |
          PKG_CONFIG_PATH="$(dirname "$(command -v npuinject)")/../lib/pkgconfig" make
          if [ "$ARCH" = sim ]; then sim=--sim; fi
          npuinject bench ${sim:+"$sim"} --runs 3 -o build/run --overwrite "build/$ARCH/main" "build/$ARCH/kernel.o"
          npuinject report build/run --format json -o "build/baseline-$ARCH.json"
          npuinject compare "baseline-$ARCH.json" build/run --format markdown >>"$GITHUB_STEP_SUMMARY"
      # To accept a change, commit this file in place of the baseline.
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: baseline
          path: build/baseline-*.json
