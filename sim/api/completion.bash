# The program generates its own completion, so this file never goes out of date.
eval "$(warpsim completion bash)"
