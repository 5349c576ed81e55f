# Independent work for two pipes, which together can take more than the schedulers can issue.
kernel: mixed_arithmetic
grid: sms
block: 1024
registers: 16
program:
  - repeat: 300
    do:
      - a = ffma a
      - b = ffma b
      - c = logic c
