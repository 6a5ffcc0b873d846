format: 1
version: 0.1.0
system: seldnet
protocol: dcase2019
threshold: 0.6
settings:
  decoding:
    kind: direct
    parts: [joint]
    threshold: 0.3
    candidates: [0.2, 0.3, 0.4, 0.5, 0.6, 0.7]
    peaks: null
  parts:
    joint:
      features: {kind: mel-gcc, sample_rate: 24000, window: 1024, fft: 1024, hop: 480,
        bands: 64, lowest_frequency: 50.0, gcc_fft: 1024}
      output: {kind: classwise, sed_weight: 0.8, doa_weight: 0.2, slots: 2}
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
  normalization: n3d
  data: {train: null, validation: null}
  seed: 0
report:
  key: 5a624401cb0461c2
  training_recordings: 300
  validation_recordings: 100
  parameters: 373761
  training_seconds: 646.4
  validation: {sed_error_rate: 0.26227600651617405, sed_f1: 0.8315958777625544, doa_error: 17.89149081351295,
    frame_recall: 0.81544, matching_precision: 0.6310639099768481, matching_recall: 0.5574606722868931,
    matching_f1: 0.5919832315822038, same_class_accuracy: 0.1951436562420544, localization_error: 17.716818632521214,
    localization_recall: 0.7631974253179709, distance_error: null, relative_distance_error: null,
    onscreen_accuracy: null}
  parts:
    joint:
      best_epoch: 9
      history:
      - {epoch: 1, loss: 0.45420968810470236, error: 0.5924565040651923, sed_error_rate: 0.7400511985105888,
        sed_f1: 0.40182812079935476, doa_error: 37.73390976081142, frame_recall: 0.4862533333333333,
        matching_f1: 0.09932005605644725}
      - {epoch: 2, loss: 0.3106572404106811, error: 0.487894303493235, sed_error_rate: 0.54887130556202,
        sed_f1: 0.5848323499784142, doa_error: 41.69955043992663, frame_recall: 0.65308,
        matching_f1: 0.1031516072281346}
      - {epoch: 3, loss: 0.2550854727122966, error: 0.39350867555583535, sed_error_rate: 0.42227135210612055,
        sed_f1: 0.7005148005148005, doa_error: 32.23197537172715, frame_recall: 0.73402,
        matching_f1: 0.1992597036550717}
      - {epoch: 4, loss: 0.21776682749840548, error: 0.33086336023286816, sed_error_rate: 0.3640912264370491,
        sed_f1: 0.748605476673428, doa_error: 25.308263915944202, frame_recall: 0.7542766666666667,
        matching_f1: 0.34749374813230366}
      - {epoch: 5, loss: 0.18877821982065696, error: 0.2731205716951711, sed_error_rate: 0.3041656969979055,
        sed_f1: 0.8050964601238055, doa_error: 21.669773994386798, frame_recall: 0.78814,
        matching_f1: 0.4657140117003932}
      - {epoch: 6, loss: 0.1669040202935678, error: 0.26266675268279693, sed_error_rate: 0.29939492669304163,
        sed_f1: 0.8112623400899586, doa_error: 21.36080695104223, frame_recall: 0.79908,
        matching_f1: 0.4943899729171106}
      - {epoch: 7, loss: 0.14971808878767764, error: 0.24425409117215463, sed_error_rate: 0.2824063299976728,
        sed_f1: 0.8202273526309621, doa_error: 20.087701951067604, frame_recall: 0.8140766666666667,
        matching_f1: 0.5384301990118687}
      - {epoch: 8, loss: 0.13617935134875414, error: 0.2338399974948809, sed_error_rate: 0.2762392366767512,
        sed_f1: 0.8235706769554543, doa_error: 18.55826741355861, frame_recall: 0.8163166666666667,
        matching_f1: 0.5702533912111069}
      - {epoch: 9, loss: 0.12863334182312391, error: 0.22926110467353814, sed_error_rate: 0.2772864789387945,
        sed_f1: 0.8284050953945472, doa_error: 18.375888029096053, frame_recall: 0.8164533333333334,
        matching_f1: 0.5882107936715347}
      - {epoch: 10, loss: 0.12314948835286112, error: 0.23073388665601752, sed_error_rate: 0.2789155224575285,
        sed_f1: 0.8258856216716832, doa_error: 18.340414696117783, frame_recall: 0.8168766666666667,
        matching_f1: 0.5843749935953009}
