format: 1
version: 0.1.0
system: sed-net
protocol: dcase2019
threshold: 0.7
settings:
  decoding:
    kind: direct
    parts: [sed]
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
  normalization: n3d
  data: {train: null, validation: null}
  seed: 0
report:
  key: 3777aa43d7531b94
  training_recordings: 300
  validation_recordings: 100
  parameters: 373761
  training_seconds: 533.6
  validation: {sed_error_rate: 0.1972306260181522, sed_f1: 0.8696365767878077, doa_error: null,
    frame_recall: null, matching_precision: null, matching_recall: null, matching_f1: null,
    same_class_accuracy: null, localization_error: null, localization_recall: null,
    distance_error: null, relative_distance_error: null, onscreen_accuracy: null}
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
