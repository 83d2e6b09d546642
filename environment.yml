# conda env create --file environment.yml
# The dependencies stand in pyproject.toml, and their tested versions in constraints.txt.
name: silversmith
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - --constraint constraints.txt
      - .
