format: 1
version: 0.1.0
system: two-stage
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
      augment: {cutout: 0.0, channel_swap: 0.0, gain_db: 0.0, speed: 0.0, pitch: 0.0,
        equalizer_db: 0.0, low_pass: 0.0, mix: 0.0}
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
        equalizer_db: 0.0, low_pass: 0.0, mix: 0.0}
      listens_to: []
      starts_from: sed
      replica: 0
  normalization: n3d
  data: {train: null, validation: null}
  seed: 0
report:
  key: 5062586c85f248ca
  training_recordings: 300
  validation_recordings: 100
  parameters: 747522
  training_seconds: 1322.8
  validation: {sed_error_rate: 0.23586222946241564, sed_f1: 0.8517052729600745, doa_error: 16.519573460293905,
    frame_recall: 0.82619, matching_precision: 0.685032307504746, matching_recall: 0.6235756213758853,
    matching_f1: 0.6528608567735403, same_class_accuracy: 0.2330282227307399, localization_error: 16.8375400099283,
    localization_recall: 0.7919208253568131, distance_error: null, relative_distance_error: null,
    onscreen_accuracy: null}
  parts:
    sed:
      best_epoch: 5
      history:
      - {epoch: 1, loss: 0.1318477374992828, error: 0.3549185493670104, sed_error_rate: 0.40807540144286714,
        sed_f1: 0.6982383027088463}
      - {epoch: 2, loss: 0.046073536254584685, error: 0.27330799896316393, sed_error_rate: 0.3352338841051897,
        sed_f1: 0.7886178861788617}
      - {epoch: 3, loss: 0.034932248191792206, error: 0.21577331174325054, sed_error_rate: 0.26355596928089364,
        sed_f1: 0.8320093457943926}
      - {epoch: 4, loss: 0.028326833761275663, error: 0.21848827559138762, sed_error_rate: 0.2826390505003491,
        sed_f1: 0.8456624993175739}
      - {epoch: 5, loss: 0.024544951792138083, error: 0.20814337419891563, sed_error_rate: 0.2630905282755411,
        sed_f1: 0.8468037798777098}
      - {epoch: 6, loss: 0.019402278335781547, error: 0.21118520791224973, sed_error_rate: 0.2677449383290668,
        sed_f1: 0.8453745225045673}
      - {epoch: 7, loss: 0.017529608169818696, error: 0.21226668011459526, sed_error_rate: 0.27414475215266465,
        sed_f1: 0.8496113919234741}
      - {epoch: 8, loss: 0.015291564303845644, error: 0.21412998713052694, sed_error_rate: 0.2729811496392832,
        sed_f1: 0.8447211753782293}
      - {epoch: 9, loss: 0.014105800668283847, error: 0.2215938085971819, sed_error_rate: 0.28694437979986037,
        sed_f1: 0.8437567626054966}
      - {epoch: 10, loss: 0.013599216727106492, error: 0.22004555843702117, sed_error_rate: 0.28391901326506863,
        sed_f1: 0.8438278963910263}
    doa:
      best_epoch: 10
      history:
      - {epoch: 1, loss: 1.623801942193487, error: 0.2593861509715029, localization_error: 46.68950717487052}
      - {epoch: 2, loss: 0.9864023021864001, error: 0.1927631091536635, localization_error: 34.697359647659425}
      - {epoch: 3, loss: 0.7580826815025844, error: 0.15465750276934234, localization_error: 27.83835049848162}
      - {epoch: 4, loss: 0.6872691240552052, error: 0.14588747053467435, localization_error: 26.259744696241384}
      - {epoch: 5, loss: 0.6285664638765752, error: 0.14289646078803148, localization_error: 25.721362941845666}
      - {epoch: 6, loss: 0.5820675126506846, error: 0.1277304170049103, localization_error: 22.991475060883854}
      - {epoch: 7, loss: 0.5478792490163027, error: 0.12092613859157424, localization_error: 21.76670494648336}
      - {epoch: 8, loss: 0.5184034750950697, error: 0.11613868640870635, localization_error: 20.904963553567143}
      - {epoch: 9, loss: 0.5016260708998194, error: 0.1155033604202839, localization_error: 20.790604875651102}
      - {epoch: 10, loss: 0.4904233072462556, error: 0.11495987955321497, localization_error: 20.692778319578697}
