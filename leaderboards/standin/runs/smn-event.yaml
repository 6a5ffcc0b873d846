format: 1
version: 0.1.0
system: smn-event
protocol: dcase2019
threshold: 0.3
settings:
  decoding:
    kind: direct
    parts: [match]
    threshold: 0.3
    candidates: []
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
    match:
      features: {kind: histogram, sample_rate: 24000, window: 512, hop: 300, lowest_frequency: 50.0,
        highest_frequency: 9000.0, magnitude_ratio: 2.0, floor_start: quartile, onset_test: true,
        onset_decay: 0.9, onset_hold: 2, coherence_ratio: 3.0}
      output: {kind: eventwise, sed_weight: 1.0, doa_weight: 1.0, slots: 2}
      network:
        widths: [8]
        time_pooling: [3]
        band_pooling: [1]
        block: double
        conv_dropout: 0.0
        bands: mean
        peaks: 2
        embedding: 96
        recurrent_width: 96
        recurrent_layers: 2
        recurrent_dropout: 0.0
        merge: concatenate
        attention_layers: 0
        attention_heads: 8
        skip: true
        dense: null
        interpolate: false
        inference_seconds: 60.0
      training: {epochs: 10, patience: null, batch: 16, chunk_seconds: 3.0, hop_seconds: 3.0,
        learning_rate: 0.003, amsgrad: false, weight_decay: 0.0, schedule: cosine,
        decay: 1.0, decay_from: 0.0, decay_every: 1.0, lowest_rate: 0.0, mixed_precision: true}
      augment: {cutout: 0.0, channel_swap: 0.0, gain_db: 0.0, speed: 0.0, pitch: 0.0,
        equalizer_db: 0.0, mix: 0.0}
      listens_to: [sed]
      starts_from: null
      replica: 0
  normalization: n3d
  data: {train: null, validation: null}
  seed: 0
report:
  key: 5708ab3684ccd0f2
  training_recordings: 300
  validation_recordings: 100
  parameters: 1011103
  training_seconds: 2504.5
  validation: {sed_error_rate: 0.2161973469862695, sed_f1: 0.8547297297297297, doa_error: 3.4679014814142404,
    frame_recall: 0.9082533333333334, matching_precision: 0.7726553307147948, matching_recall: 0.7391311240849296,
    matching_f1: 0.7555215239669488, same_class_accuracy: 0.6933638443935927, localization_error: 6.020016804228276,
    localization_recall: 0.7858883960951712, distance_error: null, relative_distance_error: null,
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
    sed without fold 1:
      best_epoch: 6
      history:
      - {epoch: 1, loss: 0.1669552052815755, error: 0.29644827253789513, sed_error_rate: 0.34628810798231324,
        sed_f1: 0.753391562906523}
      - {epoch: 2, loss: 0.06141041446228822, error: 0.2248398465638124, sed_error_rate: 0.2723993483825925,
        sed_f1: 0.8227196552549677}
      - {epoch: 3, loss: 0.04440892357627551, error: 0.2711112524152377, sed_error_rate: 0.32697230626018153,
        sed_f1: 0.7847498014297061}
      - {epoch: 4, loss: 0.036127014368772505, error: 0.23562460630913581, sed_error_rate: 0.2849662555271119,
        sed_f1: 0.8137170429088403}
      - {epoch: 5, loss: 0.030222702570259573, error: 0.25935313581242103, sed_error_rate: 0.32208517570397954,
        sed_f1: 0.8033789040791375}
      - {epoch: 6, loss: 0.025709161736071108, error: 0.2057806075466586, sed_error_rate: 0.2579706772166628,
        sed_f1: 0.8464094621233456}
      - {epoch: 7, loss: 0.021915525416533153, error: 0.23673496942552685, sed_error_rate: 0.29823132417966025,
        sed_f1: 0.8247613853286065}
      - {epoch: 8, loss: 0.02031229979544878, error: 0.22642703502316608, sed_error_rate: 0.2797300442168955,
        sed_f1: 0.8268759741705634}
      - {epoch: 9, loss: 0.018466933431724706, error: 0.23468187817300395, sed_error_rate: 0.29834768443099835,
        sed_f1: 0.8289839280849904}
      - {epoch: 10, loss: 0.01815654202923179, error: 0.22414721924433237, sed_error_rate: 0.28578077728647894,
        sed_f1: 0.8374863387978142}
    sed without fold 2:
      best_epoch: 7
      history:
      - {epoch: 1, loss: 0.17494521990418435, error: 0.3876715802753191, sed_error_rate: 0.441354433325576,
        sed_f1: 0.6660112727749378}
      - {epoch: 2, loss: 0.0721090262234211, error: 0.24713728316722797, sed_error_rate: 0.29695136141494066,
        sed_f1: 0.8026767950804847}
      - {epoch: 3, loss: 0.0496345867117246, error: 0.2499929895341564, sed_error_rate: 0.30754014428671167,
        sed_f1: 0.8075541652183988}
      - {epoch: 4, loss: 0.040641672678291794, error: 0.2186798568652855, sed_error_rate: 0.2642541307889225,
        sed_f1: 0.8268944170583515}
      - {epoch: 5, loss: 0.03456598419199387, error: 0.2110425984350049, sed_error_rate: 0.2656504538049802,
        sed_f1: 0.8435652569349704}
      - {epoch: 6, loss: 0.02910058687378963, error: 0.1893533323068487, sed_error_rate: 0.24179660228066094,
        sed_f1: 0.8630899376669635}
      - {epoch: 7, loss: 0.025060003474354744, error: 0.18315780225024225, sed_error_rate: 0.23446590644635792,
        sed_f1: 0.8681503019458734}
      - {epoch: 8, loss: 0.022625432632863523, error: 0.19931449089561773, sed_error_rate: 0.2559925529439144,
        sed_f1: 0.8573635711526789}
      - {epoch: 9, loss: 0.020501097480456035, error: 0.1944542925007246, sed_error_rate: 0.25029090062834536,
        sed_f1: 0.8613823156268962}
      - {epoch: 10, loss: 0.019684051585694154, error: 0.18857547181026246, sed_error_rate: 0.24261112404002794,
        sed_f1: 0.865460180419503}
    sed without fold 3:
      best_epoch: 4
      history:
      - {epoch: 1, loss: 0.17142848595976828, error: 0.3163952621410055, sed_error_rate: 0.37805445659762626,
        sed_f1: 0.7452639323156153}
      - {epoch: 2, loss: 0.06682294569412867, error: 0.25186505086239475, sed_error_rate: 0.30695834303002095,
        sed_f1: 0.8032282413052314}
      - {epoch: 3, loss: 0.047832309298217295, error: 0.2378485734287847, sed_error_rate: 0.2840353735164068,
        sed_f1: 0.8083382266588374}
      - {epoch: 4, loss: 0.03879862472911676, error: 0.20595988370198956, sed_error_rate: 0.2569234349546195,
        sed_f1: 0.8450036675506404}
      - {epoch: 5, loss: 0.033093747476736705, error: 0.26429810120574293, sed_error_rate: 0.3247614614847568,
        sed_f1: 0.796165259073271}
      - {epoch: 6, loss: 0.027831216253340244, error: 0.20710227876568174, sed_error_rate: 0.2598324412380731,
        sed_f1: 0.8456278837067096}
      - {epoch: 7, loss: 0.02439216169714928, error: 0.2232007012349108, sed_error_rate: 0.2848498952757738,
        sed_f1: 0.8384484928059522}
      - {epoch: 8, loss: 0.02189461969335874, error: 0.217817336269084, sed_error_rate: 0.27449383290667906,
        sed_f1: 0.838859160368511}
      - {epoch: 9, loss: 0.019812831866244475, error: 0.21340066307496994, sed_error_rate: 0.2710030253665348,
        sed_f1: 0.8442016992165949}
      - {epoch: 10, loss: 0.019027183666825296, error: 0.2081950167838988, sed_error_rate: 0.26355596928089364,
        sed_f1: 0.8471659357130961}
    match:
      best_epoch: 8
      history:
      - {epoch: 1, loss: 3.6448212876319883, error: 0.16824011003615308, sed_error_rate: 0.2490109378636258,
        sed_f1: 0.8354060839609972, doa_error: 7.484538318418038, frame_recall: 0.8934033333333333,
        matching_f1: 0.7205817388241856}
      - {epoch: 2, loss: 1.848532160282135, error: 0.1637442377638293, sed_error_rate: 0.25389806841982776,
        sed_f1: 0.8328645100797, doa_error: 4.869357853751945, frame_recall: 0.8945033333333333,
        matching_f1: 0.7348610242640478}
      - {epoch: 3, loss: 1.4927596923510233, error: 0.15512715795845317, sed_error_rate: 0.2363276704677682,
        sed_f1: 0.8424274530578609, doa_error: 3.8947112203559855, frame_recall: 0.8973133333333333,
        matching_f1: 0.7425883788418415}
      - {epoch: 4, loss: 1.2612941881815591, error: 0.1495936328212549, sed_error_rate: 0.22585524784733535,
        sed_f1: 0.8490621508790498, doa_error: 3.649548780910163, frame_recall: 0.9006033333333333,
        matching_f1: 0.7484968705337341}
      - {epoch: 5, loss: 1.0681220840613048, error: 0.14779408606950556, sed_error_rate: 0.22224808005585292,
        sed_f1: 0.8500877706260971, doa_error: 3.699417858948922, frame_recall: 0.90432,
        matching_f1: 0.7494222005208333}
      - {epoch: 6, loss: 0.9164158115386963, error: 0.14552432669417534, sed_error_rate: 0.2202699557831045,
        sed_f1: 0.8536585365853658, doa_error: 3.561603589337141, frame_recall: 0.9070833333333334,
        matching_f1: 0.7516931390009571}
      - {epoch: 7, loss: 0.7929727564652761, error: 0.14490793445328518, sed_error_rate: 0.21631370723760762,
        sed_f1: 0.8537410995681102, doa_error: 3.576423514843163, frame_recall: 0.9070666666666667,
        matching_f1: 0.7508352882633113}
      - {epoch: 8, loss: 0.7187066853841145, error: 0.14330539211131205, sed_error_rate: 0.21596462648359321,
        sed_f1: 0.8548462255358807, doa_error: 3.46810626736978, frame_recall: 0.9082866666666667,
        matching_f1: 0.7555720307654288}
      - {epoch: 9, loss: 0.664046256462733, error: 0.14343352709585794, sed_error_rate: 0.21503374447288806,
        sed_f1: 0.8545676571495028, doa_error: 3.484829878694514, frame_recall: 0.9089033333333333,
        matching_f1: 0.7537552845035095}
      - {epoch: 10, loss: 0.6426353225708008, error: 0.14330600647479055, sed_error_rate: 0.21503374447288806,
        sed_f1: 0.8547316959608893, doa_error: 3.4564015903032876, frame_recall: 0.90852,
        matching_f1: 0.7544542471952865}
