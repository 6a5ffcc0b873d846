# The last training of smn-event-plus, on the sounds of all four development splits.
# The ten recordings left to choose the epoch have no unheard sounds, so they cannot choose the
# threshold: it is the one that the whole of split 4 chose when it was held out.
data:
  train: ["split[123]_*", "split4_*[1-9]"]
  validation: ["split4_*0"]
decoding: {threshold: 0.7, candidates: []}
training: {mixed_precision: true}
