# The Python package: for a wheel, or to be imported from this folder's place in the build folder.
if not get_option('wheel') and get_option('python') == ''
  subdir_done()
endif

add_languages('cpp', native: false)
python = import('python').find_installation(get_option('python'))
nanobind_root = run_command(python, '-c', 'import nanobind; print(nanobind.__path__[0])',
                            check: true).stdout().strip()

# nanobind's "split mode": one module on the stable ABI serves every Python from 3.10 on, and the
# part of nanobind that depends on the version comes from the package nanobind-backend.
nanobind = declare_dependency(compile_args: [
  '-DPy_LIMITED_API=0x030A0000', '-DNB_DOMAIN=imgfilter',
  '-DNB_BACKEND_MODULE=nanobind_backend',
  '-isystem', nanobind_root / 'include', '-isystem', python.get_variable('INCLUDEPY')])
core_sources = files('core/arrays.cpp', 'core/filters.cpp', 'core/interrupt.cpp',
                     'core/library.cpp', 'core/module.cpp', 'core/run.cpp')

if get_option('wheel')
  python.install_sources('_imgfilter_commands.py', pure: false)
endif
subdir('imgfilter')
