"""Coverage-guided fuzzing of the parsers that we wrote: python -m fuzz TARGET [LIBFUZZER OPTION...]"""
