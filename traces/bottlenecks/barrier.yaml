# The warps take turns: one works while the other seven wait for it.
kernel: taking_turns
grid: sms
block: 256
registers: 16
program:
  - repeat: 64
    as: turn
    do:
      - if: warp == turn % 8
        then:
          - repeat: 64
            do:
              - x = ffma x
      - barrier
