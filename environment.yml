# Everything that builds and runs imgfilter, without root. CUDA 12.9 serves GPUs from sm_50 on,
# and drivers from 550 on.
name: imgfilter
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cuda-version=12.9
  - cuda-nvcc
  - cuda-cudart-static
  - cuda-nvrtc
  - c-compiler
  - cxx-compiler
  - meson
  - ninja
  - pkg-config
  - python>=3.10
  - libpng
  - libjpeg-turbo>=3
  - libtiff>=4.5
  - zlib
  - isa-l
  - expat
  - libzip
