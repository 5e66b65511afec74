name: unmix-bench
channels: [conda-forge]
dependencies:
  - python=3.12
  - numpy
  - scipy
  - scikit-learn
  - python-picard
  - numexpr
  - pyroomacoustics
  - pytorch-cpu=*=cpu_mkl*
  - mne-base
  - edfio
  - pysoundfile
  - matplotlib-base
  - psutil
  - requests
