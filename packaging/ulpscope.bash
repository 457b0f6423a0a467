# Bash completion for ulpscope. It asks the program for its commands, flags and names.
_ulpscope() {
  local program=$1 word=$2 previous=$3 choices='' done=''
  case $previous in
  --op | --type | --lowering | --device)
    choices="all $("$program" list "${previous#--}s" | awk 'NR > 1 { print $1 }')"
    [[ $word != *,* ]] || done=${word%,*},
    ;;
  --inputs) choices='auto edge sampled exhaustive search' ;;
  --family) choices='normal uniform constant outlier large-mean cancelling sorted huge tiny infinite nan masked largest subnormal' ;;
  --part) choices='re im norm' ;;
  --complex-range) choices='improved basic none' ;;
  --oracle) choices='auto mpfr' ;;
  --contract) choices='opencl vulkan cuda correctly-rounded' ;;
  list) choices='ops functions types lowerings devices runs command' ;;
  eval | explain | repro) choices=$("$program" list ops | awk 'NR > 1 { print $1 }') ;;
  esac
  if ((COMP_CWORD == 1)); then
    choices="--help --version $("$program" --help | awk '/^  [a-z]+  / { print $1 }')"
  elif [[ $word == --* ]]; then
    choices="--help $("$program" "${COMP_WORDS[1]}" --help 2>/dev/null | awk '/^  --/ { print $1 }')"
  fi
  mapfile -t COMPREPLY < <(compgen -P "$done" -W "$choices" -- "${word#"$done"}")
}
complete -o default -F _ulpscope ulpscope
