# Joins the folder PAGE into one HTML text, and writes its bytes to OUTPUT as the elements of a C array.
#
# The modules become one script, each after those that it imports. So their top-level names must all differ, and
# imports may not be renamed.
cmake_minimum_required(VERSION 3.25)

set(import_pattern "import {[^}]*} from \"\\./([a-z_]+\\.js)\"")

function(append_module name)
  if(name IN_LIST included)
    return()
  endif()
  list(APPEND included ${name})
  file(READ ${PAGE}/${name} text)
  string(REGEX MATCHALL "${import_pattern}" imports "${text}")
  foreach(import IN LISTS imports)
    string(REGEX REPLACE "${import_pattern}" "\\1" imported "${import}")
    append_module(${imported})
  endforeach()
  string(REGEX REPLACE "${import_pattern};\n" "" text "${text}")
  string(REPLACE "\nexport " "\n" text "${text}")
  string(APPEND script "${text}")
  return(PROPAGATE script included)
endfunction()

append_module(main.js)
file(READ ${PAGE}/report.html html)
string(REPLACE "<script type=\"module\" src=\"main.js\">" "<script type=\"module\">\n${script}" html "${html}")
foreach(sheet theme.css layout.css charts.css)
  file(READ ${PAGE}/${sheet} style)
  string(REPLACE "<link rel=\"stylesheet\" href=\"${sheet}\" />" "<style>\n${style}</style>" html "${html}")
endforeach()

string(HEX "${html}" digits)
string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${digits}")
file(WRITE ${OUTPUT} "${bytes}\n")
