# rattler-build build --experimental --recipe packaging/conda --channel conda-forge
#
# conda-forge has no libclc, so its bitcode comes from the machine: see docs/installing.md.

context:
  version: ${{ (load_from_file("../../python/baton/_version.py") | split('"'))[1] }}

package:
  name: baton-opencl
  version: ${{ version }}

source:
  path: ../..

build:
  skip: not (linux and x86_64)
  script:
    env:
      LIBCLC_BITCODE: ${{ env.get("LIBCLC_BITCODE", default="/usr/lib/clc/nvptx64--.bc") }}
    content:
      - unset PIP_NO_INDEX # cmake/fetch.py installs its downloader with pip
      # Baton's own copies of the SPIR-V libraries must come before the environment's.
      - export LDFLAGS="-Wl,-rpath,$PREFIX/lib/baton $LDFLAGS"
      - cmake -S . -B objects -G Ninja ${CMAKE_ARGS} -DCMAKE_BUILD_TYPE=RelWithDebInfo
        -DBATON_TESTS=OFF -DBATON_EXAMPLES=OFF -DBATON_SHARED_HWLOC=ON
        -DLIBCLC_BITCODE="$LIBCLC_BITCODE" -DPYTHON="$PYTHON"
      - cmake --build objects --parallel "$CPU_COUNT"
      - cmake --install objects --strip
      - $PYTHON -m pip install --no-deps --no-build-isolation ./python

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ compiler("cxx") }}
    - ${{ stdlib("c") }}
    - cmake >=3.25
    - ninja
  host:
    - llvmdev 22.1.*
    - clangdev 22.1.*
    - lld 22.1.*
    - libev
    - libhwloc
    - xxhash
    - zlib
    - zstd
    - ocl-icd
    - python
    - pip
    - setuptools
  run:
    - ocl-icd
    - pyopencl
    - python
  ignore_run_exports:
    from_package: [llvmdev, clangdev, xxhash] # linked statically, or only a header

tests:
  - script:
      - baton doctor
  - python:
      imports: [baton]
      pip_check: false

about:
  summary: An OpenCL runtime for CPUs and NVIDIA GPUs, with wait-any, cancellation and asyncio
  license: MIT
  license_file: LICENSE
