format: 1
version: 0.1.0
system: multi-accdoa
protocol: dcase2019
threshold: 0.4
settings:
  decoding:
    kind: direct
    parts: [accdoa]
    threshold: 0.5
    candidates: [0.2, 0.3, 0.4, 0.5, 0.6, 0.7]
    peaks: null
  parts:
    accdoa:
      features: {kind: mel-intensity, sample_rate: 24000, window: 960, fft: 1024,
        hop: 480, bands: 64, lowest_frequency: 0.0, gcc_fft: 2048}
      output: {kind: multi-accdoa, sed_weight: 1.0, doa_weight: 1.0, slots: 2}
      network:
        widths: [24, 48, 48]
        time_pooling: [5, 1, 1]
        band_pooling: [4, 4, 2]
        block: single
        conv_dropout: 0.05
        bands: flatten
        peaks: 0
        embedding: null
        recurrent_width: 64
        recurrent_layers: 2
        recurrent_dropout: 0.05
        merge: tanh-multiply
        attention_layers: 2
        attention_heads: 8
        skip: false
        dense: 64
        interpolate: false
        inference_seconds: 5.0
      training: {epochs: 10, patience: null, batch: 8, chunk_seconds: 5.0, hop_seconds: 5.0,
        learning_rate: 0.003, amsgrad: false, weight_decay: 0.0, schedule: cosine,
        decay: 1.0, decay_from: 0.0, decay_every: 1.0, lowest_rate: 0.0, mixed_precision: true}
      augment: {cutout: 0.0, channel_swap: 0.0, gain_db: 0.0, speed: 0.0, pitch: 0.0,
        equalizer_db: 0.0, low_pass: 0.0, mix: 0.0}
      listens_to: []
      starts_from: null
      replica: 0
  normalization: sn3d
  data: {train: null, validation: null}
  seed: 0
report:
  key: bbaeb1236c25fb88
  training_recordings: 300
  validation_recordings: 100
  parameters: 213811
  training_seconds: 614.3
  validation: {sed_error_rate: 0.3632767046776821, sed_f1: 0.7640181040985667, doa_error: 10.766423802781949,
    frame_recall: 0.7756066666666667, matching_precision: 0.7450030341222051, matching_recall: 0.632580666896549,
    matching_f1: 0.6842045471595792, same_class_accuracy: 0.23747775235189422, localization_error: 10.352540157172841,
    localization_recall: 0.7178788995770958, distance_error: null, relative_distance_error: null,
    onscreen_accuracy: null}
  parts:
    accdoa:
      best_epoch: 10
      history:
      - {epoch: 1, loss: 0.025635822320150003, error: 0.6702065357703919, sed_error_rate: 0.8856178729346056,
        sed_f1: 0.20114589727849397, doa_error: 28.62190771317961, frame_recall: 0.40439,
        matching_f1: 0.08805989521070572}
      - {epoch: 2, loss: 0.01854409150365326, error: 0.4882413996795612, sed_error_rate: 0.6911798929485687,
        sed_f1: 0.4621659146129816, doa_error: 17.58394797460152, frame_recall: 0.54409,
        matching_f1: 0.34140557979667857}
      - {epoch: 3, loss: 0.01576078656233019, error: 0.4136633588067088, sed_error_rate: 0.5764486851291599,
        sed_f1: 0.5810126582278481, doa_error: 18.190435862610617, frame_recall: 0.6221066666666667,
        matching_f1: 0.40607054321560493}
      - {epoch: 4, loss: 0.013582655616725484, error: 0.35829322003713254, sed_error_rate: 0.5157086339306493,
        sed_f1: 0.6300876995727457, doa_error: 15.132308225650386, frame_recall: 0.674,
        matching_f1: 0.5042232132036318}
      - {epoch: 5, loss: 0.011688327791376246, error: 0.3087967921879623, sed_error_rate: 0.45380498021875726,
        sed_f1: 0.6811832963254781, doa_error: 13.189914055139186, frame_recall: 0.7128333333333333,
        matching_f1: 0.5890816899264629}
      - {epoch: 6, loss: 0.010384334776964453, error: 0.2890455541904366, sed_error_rate: 0.43088201070514315,
        sed_f1: 0.699408950182944, doa_error: 12.409959127815213, frame_recall: 0.7312833333333333,
        matching_f1: 0.6239061736134339}
      - {epoch: 7, loss: 0.009317652000528243, error: 0.27354216357499944, sed_error_rate: 0.4099371654642774,
        sed_f1: 0.7116656439626372, doa_error: 11.312296820793543, frame_recall: 0.7533333333333333,
        matching_f1: 0.6400734637421625}
      - {epoch: 8, loss: 0.008618230143458479, error: 0.24833481731764814, sed_error_rate: 0.373749127298115,
        sed_f1: 0.7472059606173497, doa_error: 10.706704835795055, frame_recall: 0.7675366666666666,
        matching_f1: 0.6768141069580528}
      - {epoch: 9, loss: 0.008140800689450568, error: 0.24709079976532014, sed_error_rate: 0.37340004654410053,
        sed_f1: 0.7500665070497473, doa_error: 10.217077351988149, frame_recall: 0.7639933333333333,
        matching_f1: 0.6806477481787979}
      - {epoch: 10, loss: 0.007841034830133948, error: 0.2453018723854859, sed_error_rate: 0.37258552478473356,
        sed_f1: 0.7510969285999203, doa_error: 10.025216204665343, frame_recall: 0.76531,
        matching_f1: 0.685364879838858}
