/* plugin_host LIBRARY local|global: a program without MPI that loads a library. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  if (dlopen(argv[1], RTLD_NOW | (strcmp(argv[2], "global") == 0 ? RTLD_GLOBAL : RTLD_LOCAL)) != NULL) return 0;
  fprintf(stderr, "%s\n", dlerror());
  return 1;
}
