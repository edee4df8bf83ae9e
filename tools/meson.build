# Finds the CUDA toolkit, and sets up `embed`, the step that compiles and embeds GPU modules.
# Meson's own dependency('cuda') links the shared runtime, and misses conda's toolkit.

nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
cudart = disabler()
why_no_cuda = get_option('cuda').disabled() ? 'turned off with -Dcuda=disabled' : 'no nvcc was found'

if nvcc.found()
  nvcc_version = run_command(nvcc, '--version', check: true).stdout().split('release ')[1].split(',')[0]
  cuda_root = run_command('realpath', nvcc.full_path(), check: true).stdout().strip() / '..' / '..'
  cuda_root = run_command('realpath', '-m', cuda_root, check: true).stdout().strip()
  why_no_cuda = 'nvcc @0@ is older than 12.8'.format(nvcc_version)
  if nvcc_version.version_compare('>= 12.8')
    why_no_cuda = 'libcudart_static.a is not under ' + cuda_root
    target = cuda_root / 'targets' / (host_machine.cpu_family() == 'aarch64' ? 'sbsa' : 'x86_64') + '-linux'
    foreach folder : [target / 'lib', cuda_root / 'lib', cuda_root / 'lib64']
      if why_no_cuda != '' and import('fs').is_file(folder / 'libcudart_static.a')
        why_no_cuda = ''
        cudart = declare_dependency(
          compile_args: ['-isystem', folder / '..' / 'include'],
          link_args: [folder / 'libcudart_static.a', '-lrt'])
      endif
    endforeach
  endif
endif

have_cuda = why_no_cuda == ''
if get_option('cuda').enabled() and not have_cuda
  error('cannot build for CUDA: ' + why_no_cuda)
endif

cubins = []
foreach wanted : have_cuda ? get_option('cubins') : []
  known = run_command(nvcc, '--list-gpu-code', check: true).stdout().split()
  if wanted == 'all'
    # A cubin also runs on later minor versions, and Turing is where CUDA 13 begins.
    # The GPU on an Arm board's chip runs only a cubin of its very own version.
    integrated = host_machine.cpu_family() == 'aarch64' ? ['sm_87', 'sm_101', 'sm_121'] : []
    foreach target : known
      is_oldest = target == 'sm_75' and 'sm_70' not in known
      if target.endswith('0') or is_oldest or target in integrated
        cubins += target
      endif
    endforeach
  elif wanted == 'native'
    smi = find_program('nvidia-smi', required: false)
    query = ['--query-gpu=compute_cap', '--format=csv,noheader']
    foreach capability : smi.found() ? run_command(smi, query, check: false).stdout().split() : []
      target = 'sm_' + capability.replace('.', '')
      if target in known and target not in cubins
        cubins += target
      endif
    endforeach
    if cubins.length() == 0
      warning('this machine has no GPU that nvcc knows, so the plugins will carry no cubins, and',
              'the first run of each filter on a GPU will wait for the driver to compile it.',
              'Name the GPUs that will run them, as in -Dcubins=sm_80,sm_90, or give -Dcubins=all')
    endif
  else
    cubins += wanted
  endif
endforeach

embed_tool = find_program('imgfilter-embed')
embed_base = [embed_tool, '-o', '@OUTPUT@', '--depfile', '@DEPFILE@', '@INPUT@',
              '-I', meson.project_source_root() / 'kernels']
if have_cuda
  embed_base += ['--nvcc', nvcc.full_path()]
  # conda names nvcc's host compiler in this variable, and nvcc warns of a second.
  if not run_command('printenv', 'NVCC_PREPEND_FLAGS', check: false).stdout().contains('-ccbin')
    embed_base += '--nvcc-option=-ccbin=' + cc.cmd_array()[-1]
  endif
  embed_base += get_option('werror') ? ['--nvcc-option=-Werror=all-warnings'] : []
else
  embed_base += '--no-nvcc'
endif
embed = embed_base
foreach target : cubins
  embed += ['--cubin', target]
endforeach

summary('GPU code', have_cuda ? ', '.join(['PTX'] + cubins) : 'none: ' + why_no_cuda)
