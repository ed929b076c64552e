#!/bin/bash
# edit.sh FUNCTION SCRIPT: has sed edit the JScop file of a function, as edited/NAME.jscop.new, and
# leaves the others unedited beside it.
set -e
mkdir -p edited
for file in *.jscop; do cp "$file" "edited/$file.new"; done
sed -E -i "$2" edited/"$1"___*
