format: 1
version: 0.1.0
system: smn
protocol: dcase2019
threshold: 0.6
settings:
  decoding:
    kind: direct
    parts: [match]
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
    match:
      features: {kind: histogram, sample_rate: 24000, window: 512, hop: 300, lowest_frequency: 50.0,
        highest_frequency: 9000.0, magnitude_ratio: 2.0, floor_start: quartile, onset_test: true,
        onset_decay: 0.9, onset_hold: 2, coherence_ratio: 3.0}
      output: {kind: classwise-xyz, sed_weight: 1.0, doa_weight: 1.0, slots: 2}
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
  key: eeea897062be8e43
  training_recordings: 300
  validation_recordings: 100
  parameters: 982049
  training_seconds: 2465.7
  validation: {sed_error_rate: 0.1833837561089132, sed_f1: 0.8723467506986147, doa_error: 11.047222625635566,
    frame_recall: 0.8654133333333334, matching_precision: 0.7614972508727214, matching_recall: 0.6856200679341903,
    matching_f1: 0.7215694126382267, same_class_accuracy: 0.23544368166793797, localization_error: 11.28216910073143,
    localization_recall: 0.7982742971744291, distance_error: null, relative_distance_error: null,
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
      best_epoch: 9
      history:
      - {epoch: 1, loss: 0.2976562688748042, error: 0.2108552473811823, sed_error_rate: 0.19269257621596464,
        sed_f1: 0.8747498528546204, doa_error: 20.51200869444093, frame_recall: 0.8531466666666667,
        matching_f1: 0.5244754236467711}
      - {epoch: 2, loss: 0.14555568426847457, error: 0.2050879658263982, sed_error_rate: 0.20607400511985105,
        sed_f1: 0.8610338089880988, doa_error: 18.717904865371665, frame_recall: 0.8520266666666667,
        matching_f1: 0.5715620606962706}
      - {epoch: 3, loss: 0.12091879828770956, error: 0.1909731841174903, sed_error_rate: 0.1956015824994182,
        sed_f1: 0.8679043834153864, doa_error: 16.873111823796577, frame_recall: 0.8545366666666667,
        matching_f1: 0.6120341219621167}
      - {epoch: 4, loss: 0.10023299011588097, error: 0.18727404606935624, sed_error_rate: 0.2010705143123109,
        sed_f1: 0.8634894517247459, doa_error: 16.13439026670258, frame_recall: 0.8610833333333333,
        matching_f1: 0.6297630003891315}
      - {epoch: 5, loss: 0.08481616283456485, error: 0.17417418464696224, sed_error_rate: 0.19711426576681407,
        sed_f1: 0.8667567091432262, doa_error: 14.040621878913889, frame_recall: 0.86147,
        matching_f1: 0.6760200882716316}
      - {epoch: 6, loss: 0.06976317075888316, error: 0.16592037603805868, sed_error_rate: 0.18792180591110078,
        sed_f1: 0.8734354895309393, doa_error: 13.501634672846057, frame_recall: 0.8673533333333333,
        matching_f1: 0.6925401843723462}
      - {epoch: 7, loss: 0.05880830741922061, error: 0.16069185254306922, sed_error_rate: 0.1868745636490575,
        sed_f1: 0.8722245005565645, doa_error: 12.329996414548622, frame_recall: 0.8702066666666667,
        matching_f1: 0.7094841137913059}
      - {epoch: 8, loss: 0.051809187134106954, error: 0.1575316154870689, sed_error_rate: 0.18454735862229463,
        sed_f1: 0.8737237413449126, doa_error: 11.673123445174944, frame_recall: 0.8691966666666666,
        matching_f1: 0.7188195589818984}
      - {epoch: 9, loss: 0.047005983610947925, error: 0.15722244467156554, sed_error_rate: 0.18675820339771934,
        sed_f1: 0.8724612232952883, doa_error: 11.285385968112037, frame_recall: 0.8706033333333333,
        matching_f1: 0.7202780121230036}
      - {epoch: 10, loss: 0.04470428565641244, error: 0.15734085718871438, sed_error_rate: 0.1872236444030719,
        sed_f1: 0.8721426483484361, doa_error: 11.32580235266823, frame_recall: 0.87146,
        matching_f1: 0.7198378342925541}
