fuzz_targets = {
  'centers': [],
  'chain': [],
  'csv': [],
  'description': [],
  'exif': [],
  'file': [],
  'formula': files('../../plugins/formula/compile.c', '../../plugins/formula/parse.c',
                   '../../plugins/formula/tokens.c'),
  'inflate': device_inflating,
  'jpeg': device_reading,
  'png': reference_png,
  'roi': [],
}

# Only the build that ./run makes has libFuzzer. Others compile the targets, so that they stay sound.
is_fuzzing = '-fsanitize=fuzzer-no-link' in get_option('c_args')
fuzz_include = [include_directories('..'), kernel_include]
host_headers = host.partial_dependency(includes: true, compile_args: true)
harness = static_library('fuzz', 'fuzz.c', include_directories: fuzz_include,
                         dependencies: host_headers)
foreach name, more_sources : fuzz_targets
  build_target('fuzz_' + name, name + '.c', more_sources, link_whole: harness,
    target_type: is_fuzzing ? 'executable' : 'static_library',
    link_args: is_fuzzing ? ['-fsanitize=fuzzer'] : [],
    include_directories: fuzz_include, dependencies: is_fuzzing ? host : host_headers)
endforeach
