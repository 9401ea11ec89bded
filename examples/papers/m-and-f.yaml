# A complex-valued memory with delay, after Huang, Wang, Long and Yang: 28 neurons settle on the letters M and F.
# The weights and bitmaps are our reconstruction. The memory is driven by its input, and corrects no flipped pixel.
model: complex-memory
network:
  tau: 0.1                    # the neurons' own delay; links.delay is the messages'
  input:                      # a trial each; or name files, as in input: [m.pbm, f.png]
    - - "#.....#"
      - "##...##"
      - "#.#.#.#"
      - "#..#..#"
      - "#.....#"
      - "#.....#"
      - "#.....#"
      - "#.....#"
    - - "#######"
      - "#......"
      - "#......"
      - "#####.."
      - "#......"
      - "#......"
      - "#......"
      - "#......"
start: {input_times: -2}      # as wrong as can be in every pixel
