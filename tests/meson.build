check = dependency('check', required: get_option('tests'))
if not check.found()
  subdir_done()
endif

# A suite takes from these only what it calls.
helpers = static_library('helpers',
  'codec/codec_device.c', 'codec/files.c', 'filters/masks.c', 'filters/plain_gaussian.c',
  'filters/plain_image.c', 'filters/varied_images.c',
  include_directories: [host_include, kernel_include], dependencies: [host_deps, check])

support = declare_dependency(
  link_with: helpers,
  link_whole: static_library('support', 'support/chains.c', 'support/images.c', 'support/suite.c',
                             include_directories: host_include, dependencies: check),
  include_directories: [include_directories('.'), kernel_include], dependencies: [host, check])

# Each suite's sources, by its name. A device suite runs twice: as it is, and with --gpu.
host_suites = {}
device_suites = {'imagej': files('imagej/test_imagej.c')}
test_plugins = []

foreach name, plugin : shipped_plugins
  sources = []
  foreach file : plugin.get('tests', [])
    sources += files('filters' / file)
  endforeach
  if sources.length() > 0
    device_suites += {name: sources}
  endif
endforeach

subdir('abi')
subdir('api')
subdir('codec')
subdir('fuzz')
subdir('host')
subdir('kit')
subdir('plugins')

foreach name, sources : host_suites + device_suites
  suite = executable('test_' + name, sources, dependencies: support)
  common = {'workdir': meson.project_source_root(), 'depends': [run_time_files, test_plugins],
            'timeout': 900}
  test(name, suite, suite: 'unit', kwargs: common)
  if name in device_suites
    test(name + ' on a GPU', suite, args: '--gpu', suite: 'gpu', kwargs: common)
  endif
endforeach
