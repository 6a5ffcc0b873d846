format: 1
version: 0.1.0
system: doa-hist
protocol: dcase2019
threshold: 12.0
settings:
  decoding:
    kind: peaks
    parts: []
    threshold: 12.0
    candidates: [2.0, 3.0, 4.0, 6.0, 8.0, 12.0, 16.0, 24.0]
    peaks:
      histogram: {kind: histogram, sample_rate: 24000, window: 512, hop: 300, lowest_frequency: 50.0,
        highest_frequency: 9000.0, magnitude_ratio: 2.0, floor_start: quartile, onset_test: true,
        onset_decay: 0.9, onset_hold: 2, coherence_ratio: 3.0}
      seconds: 0.2
      blur_cells: 1.0
      most: 2
      ratio: 0.05
      separation: 20.0
      lowest_height: 0.0
  parts: {}
  normalization: n3d
  data: {train: null, validation: null}
  seed: 0
report:
  key: d339525c6e6141d2
  training_recordings: 300
  validation_recordings: 100
  parameters: 0
  training_seconds: 0
  validation: {sed_error_rate: null, sed_f1: null, doa_error: 3.471537546956269, frame_recall: 0.84502,
    matching_precision: null, matching_recall: null, matching_f1: null, same_class_accuracy: null,
    localization_error: null, localization_recall: null, distance_error: null, relative_distance_error: null,
    onscreen_accuracy: null}
  parts: {}
