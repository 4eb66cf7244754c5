#compdef profctl
# Commands and options are read from profctl's own --help, so they cannot fall behind it.

local -a all command items
local dashes=${words[(i)--]}
if (( dashes < CURRENT )); then
    shift $dashes words
    (( CURRENT -= dashes ))
    _normal
    return
fi

all=(${(f)"$(profctl --help | sed -n 's/^  \([a-z][a-z ]*[a-z]\)  *\([A-Z]\)/\1:\2/p')"})
command=($words[2])
(( CURRENT > 3 && ${all[(I)${(b)words[2]} ${(b)words[3]}:*]} )) && command+=($words[3])

if (( CURRENT == 2 )); then
    items=(${all:#[a-z]## [a-z]##:*} ${(u)${(M)all:#[a-z]## [a-z]##:*}%% *})
    _describe command items
elif (( ! ${all[(I)${(b)${(j: :)command}}:*]} )); then
    items=(${${(M)all:#$command *}#* })
    _describe command items
elif [[ $PREFIX == -* ]]; then
    items=(${(f)"$(profctl $command --help | sed -n 's/^ *\(-., \)\{0,1\}\(--[a-z-]*\) [^ ]*  */\2:/p')"})
    _describe option items
elif [[ $command[1] == hooks ]]; then
    compadd portage debian makepkg rpm
else
    compadd -- ${(f)"$(profctl status --names 2>/dev/null)"}
    _files
fi
