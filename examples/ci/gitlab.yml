# For the .gitlab-ci.yml of a project like examples/template, with the result of `make baseline`
# committed. The runner needs npuinject on PATH. On one with an NPU and CANN's environment, set
# ARCH to the chip's, such as dav-c220-vec. docs/gate.md has the rest.
kernel-times:
  variables:
    ARCH: sim
  # One job at a time: two on one card would time each other.
  resource_group: npu
  script:
    - PKG_CONFIG_PATH="$(dirname "$(command -v npuinject)")/../lib/pkgconfig" make
    - if [ "$ARCH" = sim ]; then sim=--sim; fi
    - npuinject bench ${sim:+"$sim"} --runs 3 -o build/run --overwrite "build/$ARCH/main" "build/$ARCH/kernel.o"
    - npuinject report build/run --format json -o "build/baseline-$ARCH.json"
    - npuinject compare "baseline-$ARCH.json" build/run --format junit -o kernel-times.xml
  artifacts:
    when: always
    # To accept a change, commit this file in place of the baseline.
    paths: [build/baseline-*.json]
    reports:
      junit: kernel-times.xml
