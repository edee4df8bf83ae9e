project('imgfilter', 'c',
  version: '0.2.0',
  meson_version: '>= 0.61',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=2', 'libdir=lib'])

cc = meson.get_compiler('c')

# The first flag keeps results the same on every device; the others let kernels vectorise.
kernel_args = ['-ffp-contract=off', '-fno-math-errno', '-fno-trapping-math', '-Wno-psabi']
add_project_arguments(
  kernel_args, '-D_GNU_SOURCE', '-DIMGFILTER_VERSION="@0@"'.format(meson.project_version()),
  '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wvla', '-Wformat=2',
  language: 'c')

libm = cc.find_library('m')
public_include = include_directories('host/include')
plugin_dir = get_option('libdir') / 'imgfilter' / 'plugins'

# A wheel holds the whole installation inside the Python package.
install_root = ''
if get_option('wheel')
  install_root = import('python').find_installation().get_install_dir(pure: false) / 'imgfilter'
endif
install_dirs = {'plugins': install_root / plugin_dir}
foreach kind : ['bin', 'lib', 'include', 'data', 'man']
  install_dirs += {kind: install_root / get_option(kind + 'dir')}
endforeach

subdir('tools')
subdir('kernels')
subdir('host')
subdir('plugins')
subdir('host/python')
subdir('packaging')
subdir('tests')
