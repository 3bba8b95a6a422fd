# For conda users. It holds the direct dependencies at the versions of requirements.txt:
#   conda env create --file envs/environment.yaml && conda activate coingame && pip install --no-deps .
name: coingame
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - jinja2==3.1.6
      - markupsafe==3.0.4
      - matplotlib==3.11.2
      - numba==0.68.1
      - numpy==2.4.6
      - openpyxl==3.1.5
      - packaging==25.0
      - pandas==3.1.2
      - pillow==13.0.0
      - psutil==7.2.2
      - pyarrow==27.0.0
      - pydantic==2.14.4
      - pyyaml==6.0.5
      - rocrate==0.16.0
      - scipy==1.17.1
      - seaborn==0.13.2
      - snakemake==9.27.2
      - snakemake-executor-plugin-slurm==2.8.0
      - typer==0.29.5
      - webencodings==0.6.1
