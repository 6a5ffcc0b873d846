format: 1
version: 0.1.0
system: two-stage-aug
protocol: dcase2019
threshold: 0.7
settings:
  decoding:
    kind: masked
    parts: [sed, doa]
    threshold: 0.3
    candidates: [0.2, 0.3, 0.4, 0.5, 0.6, 0.7]
    peaks: null
  parts:
    sed:
      features: {kind: mel-gcc, sample_rate: 24000, window: 1024, fft: 1024, hop: 480,
        bands: 64, lowest_frequency: 50.0, gcc_fft: 1024}
      output: {kind: classwise, sed_weight: 1.0, doa_weight: 0.0, slots: 2}
      network:
        widths: [16, 32, 64, 128]
        time_pooling: [2, 2, 1, 1]
        band_pooling: [2, 2, 2, 2]
        block: double
        conv_dropout: 0.0
        bands: mean
        peaks: 0
        embedding: null
        recurrent_width: 64
        recurrent_layers: 1
        recurrent_dropout: 0.0
        merge: concatenate
        attention_layers: 0
        attention_heads: 8
        skip: false
        dense: null
        interpolate: false
        inference_seconds: 60.0
      training: {epochs: 10, patience: null, batch: 16, chunk_seconds: 2.0, hop_seconds: 2.0,
        learning_rate: 0.003, amsgrad: false, weight_decay: 0.0, schedule: cosine,
        decay: 1.0, decay_from: 0.0, decay_every: 1.0, lowest_rate: 0.0, mixed_precision: true}
      augment: {cutout: 0.5, channel_swap: 0.0, gain_db: 0.0, speed: 0.0, pitch: 0.0,
        equalizer_db: 0.0, mix: 0.0}
      listens_to: []
      starts_from: null
      replica: 0
    doa:
      features: {kind: mel-gcc, sample_rate: 24000, window: 1024, fft: 1024, hop: 480,
        bands: 64, lowest_frequency: 50.0, gcc_fft: 1024}
      output: {kind: classwise, sed_weight: 0.0, doa_weight: 1.0, slots: 2}
      network:
        widths: [16, 32, 64, 128]
        time_pooling: [2, 2, 1, 1]
        band_pooling: [2, 2, 2, 2]
        block: double
        conv_dropout: 0.0
        bands: mean
        peaks: 0
        embedding: null
        recurrent_width: 64
        recurrent_layers: 1
        recurrent_dropout: 0.0
        merge: concatenate
        attention_layers: 0
        attention_heads: 8
        skip: false
        dense: null
        interpolate: false
        inference_seconds: 60.0
      training: {epochs: 10, patience: null, batch: 16, chunk_seconds: 2.0, hop_seconds: 2.0,
        learning_rate: 0.003, amsgrad: false, weight_decay: 0.0, schedule: cosine,
        decay: 1.0, decay_from: 0.0, decay_every: 1.0, lowest_rate: 0.0, mixed_precision: true}
      augment: {cutout: 0.0, channel_swap: 0.0, gain_db: 0.0, speed: 0.0, pitch: 0.0,
        equalizer_db: 0.0, mix: 0.0}
      listens_to: []
      starts_from: sed
      replica: 0
  normalization: n3d
  data: {train: null, validation: null}
  seed: 0
report:
  key: 1903ed5267c90861
  training_recordings: 300
  validation_recordings: 100
  parameters: 747522
  training_seconds: 1090.3
  validation: {sed_error_rate: 0.1972306260181522, sed_f1: 0.8696365767878077, doa_error: 16.83585515468186,
    frame_recall: 0.8557766666666666, matching_precision: 0.6951238742684935, matching_recall: 0.6289818194789598,
    matching_f1: 0.6604008747417286, same_class_accuracy: 0.28998220188151536, localization_error: 17.789130331841623,
    localization_recall: 0.7992532787957337, distance_error: null, relative_distance_error: null,
    onscreen_accuracy: null}
  parts:
    sed:
      best_epoch: 8
      history:
      - {epoch: 1, loss: 0.15166088073228223, error: 0.35644640943907246, sed_error_rate: 0.4207586688387247,
        sed_f1: 0.7078658499605798}
      - {epoch: 2, loss: 0.056399665283267494, error: 0.25714331936347296, sed_error_rate: 0.3141726786129858,
        sed_f1: 0.7998860398860399}
      - {epoch: 3, loss: 0.042523915179695795, error: 0.21622818831313503, sed_error_rate: 0.26227600651617405,
        sed_f1: 0.829819629889904}
      - {epoch: 4, loss: 0.034590884080391585, error: 0.23694099972351557, sed_error_rate: 0.28775890155922734,
        sed_f1: 0.8138769021121962}
      - {epoch: 5, loss: 0.029605831358694268, error: 0.19507046959115487, sed_error_rate: 0.24784733535024436,
        sed_f1: 0.8577063961679346}
      - {epoch: 6, loss: 0.02483950144417756, error: 0.17079563472163933, sed_error_rate: 0.21712822899697462,
        sed_f1: 0.8755369595536959}
      - {epoch: 7, loss: 0.021704426715994124, error: 0.19305734340764902, sed_error_rate: 0.2447056085641145,
        sed_f1: 0.8585909217488165}
      - {epoch: 8, loss: 0.019362050465921845, error: 0.17064224586838583, sed_error_rate: 0.21084477542471491,
        sed_f1: 0.8695602836879432}
      - {epoch: 9, loss: 0.018013254350603792, error: 0.1910769910590723, sed_error_rate: 0.2363276704677682,
        sed_f1: 0.8541736883496236}
      - {epoch: 10, loss: 0.017335303938330597, error: 0.18949150857088065, sed_error_rate: 0.23562950895973936,
        sed_f1: 0.856646491817978}
    doa:
      best_epoch: 10
      history:
      - {epoch: 1, loss: 1.6430693884937633, error: 0.274785017236201, localization_error: 49.46130310251618}
      - {epoch: 2, loss: 1.0690965590002695, error: 0.21029907457114194, localization_error: 37.85383342280555}
      - {epoch: 3, loss: 0.7924053105219643, error: 0.15681393760708257, localization_error: 28.22650876927486}
      - {epoch: 4, loss: 0.6999252283975456, error: 0.14165711767127342, localization_error: 25.498281180829217}
      - {epoch: 5, loss: 0.6522692093628973, error: 0.15053032534041474, localization_error: 27.095458561274654}
      - {epoch: 6, loss: 0.6188314342689345, error: 0.12781951929899787, localization_error: 23.007513473819618}
      - {epoch: 7, loss: 0.5974393016385778, error: 0.12373204057836795, localization_error: 22.27176730410623}
      - {epoch: 8, loss: 0.5681675199028865, error: 0.12040183083336045, localization_error: 21.672329550004882}
      - {epoch: 9, loss: 0.5508287372481124, error: 0.11922126287331264, localization_error: 21.459827317196275}
      - {epoch: 10, loss: 0.5431930742244737, error: 0.11892096472169365, localization_error: 21.40577364990486}
