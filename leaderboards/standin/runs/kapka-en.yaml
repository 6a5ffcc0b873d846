format: 1
version: 0.1.0
system: kapka-en
protocol: dcase2019
threshold: 0.5
settings:
  decoding:
    kind: consecutive
    parts: [count, lone, second, class]
    threshold: 0.5
    candidates: []
    peaks: null
  parts:
    count:
      features: {kind: mel-unit-intensity, sample_rate: 24000, window: 1024, fft: 1024,
        hop: 480, bands: 64, lowest_frequency: 50.0, gcc_fft: 1024}
      output: {kind: count, sed_weight: 1.0, doa_weight: 1.0, slots: 2}
      network:
        widths: [24, 48, 48]
        time_pooling: [2, 2, 1]
        band_pooling: [4, 4, 2]
        block: single
        conv_dropout: 0.05
        bands: flatten
        peaks: 0
        embedding: null
        recurrent_width: 64
        recurrent_layers: 2
        recurrent_dropout: 0.0
        merge: multiply
        attention_layers: 0
        attention_heads: 8
        skip: false
        dense: 64
        interpolate: false
        inference_seconds: 60.0
      training: {epochs: 10, patience: null, batch: 16, chunk_seconds: 2.0, hop_seconds: 2.0,
        learning_rate: 0.003, amsgrad: false, weight_decay: 0.0, schedule: cosine,
        decay: 1.0, decay_from: 0.0, decay_every: 1.0, lowest_rate: 0.0, mixed_precision: true}
      augment: {cutout: 0.0, channel_swap: 0.0, gain_db: 0.0, speed: 0.0, pitch: 0.0,
        equalizer_db: 0.0, mix: 0.0}
      listens_to: []
      starts_from: null
      replica: 0
    lone:
      features: {kind: mel-unit-intensity, sample_rate: 24000, window: 1024, fft: 1024,
        hop: 480, bands: 64, lowest_frequency: 50.0, gcc_fft: 1024}
      output: {kind: lone-direction, sed_weight: 1.0, doa_weight: 1.0, slots: 2}
      network:
        widths: [24, 48, 48]
        time_pooling: [2, 2, 1]
        band_pooling: [4, 4, 2]
        block: single
        conv_dropout: 0.05
        bands: flatten
        peaks: 0
        embedding: null
        recurrent_width: 64
        recurrent_layers: 2
        recurrent_dropout: 0.0
        merge: multiply
        attention_layers: 0
        attention_heads: 8
        skip: false
        dense: 64
        interpolate: false
        inference_seconds: 60.0
      training: {epochs: 10, patience: null, batch: 16, chunk_seconds: 2.0, hop_seconds: 2.0,
        learning_rate: 0.003, amsgrad: false, weight_decay: 0.0, schedule: cosine,
        decay: 1.0, decay_from: 0.0, decay_every: 1.0, lowest_rate: 0.0, mixed_precision: true}
      augment: {cutout: 0.0, channel_swap: 0.0, gain_db: 0.0, speed: 0.0, pitch: 0.0,
        equalizer_db: 0.0, mix: 0.0}
      listens_to: []
      starts_from: null
      replica: 0
    second:
      features: {kind: mel-unit-intensity, sample_rate: 24000, window: 1024, fft: 1024,
        hop: 480, bands: 64, lowest_frequency: 50.0, gcc_fft: 1024}
      output: {kind: second-direction, sed_weight: 1.0, doa_weight: 1.0, slots: 2}
      network:
        widths: [24, 48, 48]
        time_pooling: [2, 2, 1]
        band_pooling: [4, 4, 2]
        block: single
        conv_dropout: 0.05
        bands: flatten
        peaks: 0
        embedding: null
        recurrent_width: 64
        recurrent_layers: 2
        recurrent_dropout: 0.0
        merge: multiply
        attention_layers: 0
        attention_heads: 8
        skip: false
        dense: 64
        interpolate: false
        inference_seconds: 60.0
      training: {epochs: 10, patience: null, batch: 16, chunk_seconds: 2.0, hop_seconds: 2.0,
        learning_rate: 0.003, amsgrad: false, weight_decay: 0.0, schedule: cosine,
        decay: 1.0, decay_from: 0.0, decay_every: 1.0, lowest_rate: 0.0, mixed_precision: true}
      augment: {cutout: 0.0, channel_swap: 0.0, gain_db: 0.0, speed: 0.0, pitch: 0.0,
        equalizer_db: 0.0, mix: 0.0}
      listens_to: []
      starts_from: null
      replica: 0
    class:
      features: {kind: mel-unit-intensity, sample_rate: 24000, window: 1024, fft: 1024,
        hop: 480, bands: 64, lowest_frequency: 50.0, gcc_fft: 1024}
      output: {kind: active-classes, sed_weight: 1.0, doa_weight: 1.0, slots: 2}
      network:
        widths: [24, 48, 48]
        time_pooling: [2, 2, 1]
        band_pooling: [4, 4, 2]
        block: single
        conv_dropout: 0.05
        bands: flatten
        peaks: 0
        embedding: null
        recurrent_width: 64
        recurrent_layers: 2
        recurrent_dropout: 0.0
        merge: multiply
        attention_layers: 0
        attention_heads: 8
        skip: false
        dense: 64
        interpolate: false
        inference_seconds: 60.0
      training: {epochs: 10, patience: null, batch: 16, chunk_seconds: 2.0, hop_seconds: 2.0,
        learning_rate: 0.003, amsgrad: false, weight_decay: 0.0, schedule: cosine,
        decay: 1.0, decay_from: 0.0, decay_every: 1.0, lowest_rate: 0.0, mixed_precision: true}
      augment: {cutout: 0.0, channel_swap: 0.0, gain_db: 0.0, speed: 0.0, pitch: 0.0,
        equalizer_db: 0.0, mix: 0.0}
      listens_to: []
      starts_from: null
      replica: 0
  normalization: n3d
  data: {train: null, validation: null}
  seed: 0
report:
  key: 67b52b02cac1e8e9
  training_recordings: 300
  validation_recordings: 100
  parameters: 599378
  training_seconds: 1435.8
  validation: {sed_error_rate: 0.27833372120083777, sed_f1: 0.7757778042674931, doa_error: 10.646225198391756,
    frame_recall: 0.90395, matching_precision: 0.6578122301744153, matching_recall: 0.6794053182086618,
    matching_f1: 0.6684344340284819, same_class_accuracy: 0.5022883295194508, localization_error: 7.354832949185233,
    localization_recall: 0.7555201483930036, distance_error: null, relative_distance_error: null,
    onscreen_accuracy: null}
  parts:
    count:
      best_epoch: 10
      history:
      - {epoch: 1, loss: 0.17900515407270903, error: 0.15398, frame_recall: 0.84602}
      - {epoch: 2, loss: 0.10078204789763022, error: 0.12495999999999996, frame_recall: 0.87504}
      - {epoch: 3, loss: 0.08488241465328854, error: 0.11376666666666668, frame_recall: 0.8862333333333333}
      - {epoch: 4, loss: 0.07800045381854313, error: 0.1442133333333333, frame_recall: 0.8557866666666667}
      - {epoch: 5, loss: 0.0698950830152255, error: 0.10446999999999995, frame_recall: 0.89553}
      - {epoch: 6, loss: 0.06477367512709717, error: 0.10297, frame_recall: 0.89703}
      - {epoch: 7, loss: 0.061182032403789235, error: 0.09767666666666663, frame_recall: 0.9023233333333334}
      - {epoch: 8, loss: 0.05693304197958689, error: 0.10043333333333337, frame_recall: 0.8995666666666666}
      - {epoch: 9, loss: 0.053885119846404976, error: 0.09659666666666666, frame_recall: 0.9034033333333333}
      - {epoch: 10, loss: 0.052393207240512274, error: 0.09575999999999996, frame_recall: 0.90424}
    lone:
      best_epoch: 10
      history:
      - {epoch: 1, loss: 0.06659228450471459, error: 0.057986596377621574, doa_error: 10.437587347971883}
      - {epoch: 2, loss: 0.024302467462304005, error: 0.04739390737800258, doa_error: 8.530903328040464}
      - {epoch: 3, loss: 0.018576918786050847, error: 0.04137848239682952, doa_error: 7.448126831429314}
      - {epoch: 4, loss: 0.015199712529732163, error: 0.04045294902227863, doa_error: 7.281530824010154}
      - {epoch: 5, loss: 0.013203216926732347, error: 0.030784702383385, doa_error: 5.5412464290093}
      - {epoch: 6, loss: 0.011540394430222456, error: 0.03294243842320571, doa_error: 5.929638916177028}
      - {epoch: 7, loss: 0.01047676148432345, error: 0.01891828886045251, doa_error: 3.405291994881452}
      - {epoch: 8, loss: 0.009489923256547, error: 0.017096867310658414, doa_error: 3.0774361159185144}
      - {epoch: 9, loss: 0.008871215253780542, error: 0.016095451664810956, doa_error: 2.8971812996659723}
      - {epoch: 10, loss: 0.008355758412200197, error: 0.014937609395080223, doa_error: 2.68876969111444}
    second:
      best_epoch: 10
      history:
      - {epoch: 1, loss: 0.2377190578457623, error: 0.10330092295308622, doa_error: 18.59416613155552}
      - {epoch: 2, loss: 0.13703253680631702, error: 0.07810004358740727, doa_error: 14.058007845733309}
      - {epoch: 3, loss: 0.10190656921804798, error: 0.06410438705420593, doa_error: 11.538789669757067}
      - {epoch: 4, loss: 0.08135226699746946, error: 0.06235501157713011, doa_error: 11.22390208388342}
      - {epoch: 5, loss: 0.07310030398456972, error: 0.05505899907404767, doa_error: 9.91061983332858}
      - {epoch: 6, loss: 0.0641220095311002, error: 0.04952724834697231, doa_error: 8.914904702455015}
      - {epoch: 7, loss: 0.058972164047269904, error: 0.046162658847521576, doa_error: 8.309278592553884}
      - {epoch: 8, loss: 0.0525600500322124, error: 0.04101301170611622, doa_error: 7.38234210710092}
      - {epoch: 9, loss: 0.04799921933286964, error: 0.04099091118675691, doa_error: 7.3783640136162445}
      - {epoch: 10, loss: 0.04619363531450448, error: 0.04007519810584442, doa_error: 7.213535659051996}
    class:
      best_epoch: 9
      history:
      - {epoch: 1, loss: 0.25567159339864975, error: 0.37972364821021876, sed_error_rate: 0.44891784966255527,
        sed_f1: 0.6894705532421178}
      - {epoch: 2, loss: 0.09288308219603704, error: 0.36064144024844746, sed_error_rate: 0.43797998603676985,
        sed_f1: 0.716697105539875}
      - {epoch: 3, loss: 0.06686285474928191, error: 0.3173837684084669, sed_error_rate: 0.38747963695601584,
        sed_f1: 0.7527121001390821}
      - {epoch: 4, loss: 0.05521269756506592, error: 0.30097449435080403, sed_error_rate: 0.37037468000930884,
        sed_f1: 0.7684256913077008}
      - {epoch: 5, loss: 0.04743209442696129, error: 0.2903218650405466, sed_error_rate: 0.3596695368861997,
        sed_f1: 0.7790258068051066}
      - {epoch: 6, loss: 0.04042590034176094, error: 0.2861536263019774, sed_error_rate: 0.3521061205492204,
        sed_f1: 0.7797988679452657}
      - {epoch: 7, loss: 0.03688335690488559, error: 0.28313734586917083, sed_error_rate: 0.3532697230626018,
        sed_f1: 0.7869950313242601}
      - {epoch: 8, loss: 0.033483248213918126, error: 0.2779330074775338, sed_error_rate: 0.34652082848498955,
        sed_f1: 0.790654813529922}
      - {epoch: 9, loss: 0.03126591400178828, error: 0.2719047355123685, sed_error_rate: 0.3405864556667442,
        sed_f1: 0.7967769846420073}
      - {epoch: 10, loss: 0.03012835691132141, error: 0.2757905328496377, sed_error_rate: 0.3464044682336514,
        sed_f1: 0.7948234025343759}
