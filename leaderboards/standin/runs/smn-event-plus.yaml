format: 1
version: 0.1.0
system: smn-event-plus
protocol: dcase2019
threshold: 0.7
settings:
  decoding:
    kind: beams
    parts: [match1, match2]
    threshold: 0.7
    candidates: []
    peaks:
      histogram: {kind: histogram, sample_rate: 24000, window: 512, hop: 300, lowest_frequency: 50.0,
        highest_frequency: 9000.0, magnitude_ratio: 2.0, floor_start: quartile, onset_test: true,
        onset_decay: 0.9, onset_hold: 2, coherence_ratio: 3.0}
      seconds: 0.2
      blur_cells: 1.0
      most: 2
      ratio: 0.05
      separation: 20.0
      lowest_height: 6.0
  parts:
    match1:
      features: {kind: mel-covariance, sample_rate: 48000, window: 2048, fft: 2048,
        hop: 960, bands: 80, lowest_frequency: 50.0, gcc_fft: 2048}
      output: {kind: beam, sed_weight: 1.0, doa_weight: 0.5, slots: 2}
      network:
        widths: [16, 32, 64, 128]
        time_pooling: [2, 2, 1, 1]
        band_pooling: [2, 2, 2, 2]
        block: double
        conv_dropout: 0.0
        bands: mean
        peaks: 0
        embedding: null
        recurrent_width: 96
        recurrent_layers: 1
        recurrent_dropout: 0.0
        merge: concatenate
        attention_layers: 0
        attention_heads: 8
        skip: false
        dense: null
        interpolate: true
        inference_seconds: 60.0
      training: {epochs: 3, patience: null, batch: 16, chunk_seconds: 4.0, hop_seconds: 0.5,
        learning_rate: 0.003, amsgrad: false, weight_decay: 0.05, schedule: cosine,
        decay: 1.0, decay_from: 0.0, decay_every: 1.0, lowest_rate: 0.0, mixed_precision: true}
      augment: {cutout: 0.5, channel_swap: 0.0, gain_db: 10.0, speed: 0.2, pitch: 0.15,
        equalizer_db: 3.0, low_pass: 0.2, mix: 0.3}
      listens_to: []
      starts_from: null
      replica: 0
    match2:
      features: {kind: mel-covariance, sample_rate: 24000, window: 1024, fft: 1024,
        hop: 480, bands: 64, lowest_frequency: 50.0, gcc_fft: 2048}
      output: {kind: beam, sed_weight: 1.0, doa_weight: 0.5, slots: 2}
      network:
        widths: [16, 32, 64, 128]
        time_pooling: [2, 2, 1, 1]
        band_pooling: [2, 2, 2, 2]
        block: double
        conv_dropout: 0.0
        bands: mean
        peaks: 0
        embedding: null
        recurrent_width: 96
        recurrent_layers: 1
        recurrent_dropout: 0.0
        merge: concatenate
        attention_layers: 0
        attention_heads: 8
        skip: false
        dense: null
        interpolate: true
        inference_seconds: 60.0
      training: {epochs: 3, patience: null, batch: 16, chunk_seconds: 4.0, hop_seconds: 0.5,
        learning_rate: 0.003, amsgrad: false, weight_decay: 0.05, schedule: cosine,
        decay: 1.0, decay_from: 0.0, decay_every: 1.0, lowest_rate: 0.0, mixed_precision: true}
      augment: {cutout: 0.5, channel_swap: 0.0, gain_db: 10.0, speed: 0.2, pitch: 0.15,
        equalizer_db: 3.0, low_pass: 0.0, mix: 0.3}
      listens_to: []
      starts_from: null
      replica: 1
  normalization: n3d
  data:
    train: ['split[123]_*', 'split4_*[1-9]']
    validation: [split4_*0]
  seed: 0
report:
  key: 695d3da385651b9b
  training_recordings: 390
  validation_recordings: 10
  parameters: 855772
  training_seconds: 4724.9
  validation: {sed_error_rate: 0.0637915543575921, sed_f1: 0.9622119815668203, doa_error: 3.420055010364104,
    frame_recall: 0.9239333333333334, matching_precision: 0.9761447940649782, matching_recall: 0.9248621462764346,
    matching_f1: 0.9498117551884003, same_class_accuracy: 0.8823839662447257, localization_error: 3.319129850046956,
    localization_recall: 0.9248621462764346, distance_error: null, relative_distance_error: null,
    onscreen_accuracy: null}
  parts:
    match1:
      best_epoch: 3
      history:
      - {epoch: 1, loss: 1.3589634918690594, error: 0.050249354945621924, sed_error_rate: 0.0646900269541779,
        sed_f1: 0.9612403100775194, doa_error: 0.4047644767678825, frame_recall: 0.9124666666666666,
        matching_f1: 0.9419849670194815}
      - {epoch: 2, loss: 0.9045764577150778, error: 0.04654755334921664, sed_error_rate: 0.06558849955076371,
        sed_f1: 0.9611339734796525, doa_error: 0.3489147023251991, frame_recall: 0.9245666666666666,
        matching_f1: 0.9490885076712792}
      - {epoch: 3, loss: 0.8098824011652093, error: 0.039670347923316925, sed_error_rate: 0.05750224618149147,
        sed_f1: 0.9658625398270368, doa_error: 0.23510516720382998, frame_recall: 0.9376666666666666,
        matching_f1: 0.9569274398890024}
    match2:
      best_epoch: 3
      history:
      - {epoch: 1, loss: 1.2907171570886933, error: 0.051316679431098855, sed_error_rate: 0.06558849955076371,
        sed_f1: 0.9594163246694026, doa_error: 0.6716780780253743, frame_recall: 0.9117333333333333,
        matching_f1: 0.9415869892704523}
      - {epoch: 2, loss: 0.885003391692513, error: 0.04829862083354451, sed_error_rate: 0.06918238993710692,
        sed_f1: 0.9570383912248629, doa_error: 0.21499966511899482, frame_recall: 0.9232333333333334,
        matching_f1: 0.9486120037951825}
      - {epoch: 3, loss: 0.8022388472098404, error: 0.03987717744603445, sed_error_rate: 0.05929919137466307,
        sed_f1: 0.9653600729261622, doa_error: 0.23041801478026117, frame_recall: 0.9380666666666667,
        matching_f1: 0.9577666646337745}
