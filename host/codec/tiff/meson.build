host_sources += files(
  'attachments.c', 'color_map.c', 'description.c', 'directory.c', 'errors.c', 'file.c', 'handle.c',
  'metadata.c', 'ome_description.c', 'page.c', 'plane_table.c', 'raw_tags.c', 'read.c',
  'read_pixels.c', 'tags.c', 'units.c', 'write.c',
  'dialects/aperio.c', 'dialects/dialect.c', 'dialects/fei.c', 'dialects/imagej.c',
  'dialects/lsm.c', 'dialects/metaseries.c', 'dialects/ome.c', 'dialects/ome_set.c',
  'dialects/qpi.c', 'dialects/scanimage.c', 'dialects/settings.c', 'dialects/stk.c',
  'dialects/tifffile.c', 'dialects/xml.c', 'dialects/zeiss_sem.c')
