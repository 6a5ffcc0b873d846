format: 1
version: 0.1.0
system: two-stage-en
protocol: dcase2019
threshold: 0.6
settings:
  decoding:
    kind: masked
    parts: [stack, doa1, doa2, doa3]
    threshold: 0.5
    candidates: [0.2, 0.3, 0.4, 0.5, 0.6, 0.7]
    peaks: null
  parts:
    sed1:
      features: {kind: mel-unit-intensity, sample_rate: 24000, window: 1024, fft: 1024,
        hop: 480, bands: 64, lowest_frequency: 50.0, gcc_fft: 1024}
      output: {kind: classwise, sed_weight: 1.0, doa_weight: 0.0, slots: 2}
      network:
        widths: [16, 32, 64]
        time_pooling: [2, 2, 1]
        band_pooling: [2, 2, 4]
        block: double
        conv_dropout: 0.0
        bands: mean
        peaks: 0
        embedding: null
        recurrent_width: 64
        recurrent_layers: 1
        recurrent_dropout: 0.3
        merge: concatenate
        attention_layers: 0
        attention_heads: 8
        skip: false
        dense: null
        interpolate: false
        inference_seconds: 60.0
      training: {epochs: 5, patience: null, batch: 16, chunk_seconds: 2.0, hop_seconds: 2.0,
        learning_rate: 0.003, amsgrad: false, weight_decay: 0.0, schedule: cosine,
        decay: 1.0, decay_from: 0.0, decay_every: 1.0, lowest_rate: 0.0, mixed_precision: true}
      augment: {cutout: 0.0, channel_swap: 0.0, gain_db: 0.0, speed: 0.0, pitch: 0.0,
        equalizer_db: 0.0, low_pass: 0.0, mix: 0.0}
      listens_to: []
      starts_from: null
      replica: 1
    sed2:
      features: {kind: mel-unit-intensity, sample_rate: 24000, window: 1024, fft: 1024,
        hop: 480, bands: 64, lowest_frequency: 50.0, gcc_fft: 1024}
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
        recurrent_dropout: 0.3
        merge: concatenate
        attention_layers: 0
        attention_heads: 8
        skip: false
        dense: null
        interpolate: false
        inference_seconds: 60.0
      training: {epochs: 5, patience: null, batch: 16, chunk_seconds: 2.0, hop_seconds: 2.0,
        learning_rate: 0.003, amsgrad: false, weight_decay: 0.0, schedule: cosine,
        decay: 1.0, decay_from: 0.0, decay_every: 1.0, lowest_rate: 0.0, mixed_precision: true}
      augment: {cutout: 0.0, channel_swap: 0.0, gain_db: 0.0, speed: 0.0, pitch: 0.0,
        equalizer_db: 0.0, low_pass: 0.0, mix: 0.0}
      listens_to: []
      starts_from: null
      replica: 2
    sed3:
      features: {kind: mel-unit-intensity, sample_rate: 24000, window: 1024, fft: 1024,
        hop: 480, bands: 64, lowest_frequency: 50.0, gcc_fft: 1024}
      output: {kind: classwise, sed_weight: 1.0, doa_weight: 0.0, slots: 2}
      network:
        widths: [8, 24, 48]
        time_pooling: [2, 2, 1]
        band_pooling: [2, 2, 4]
        block: gated
        conv_dropout: 0.0
        bands: mean
        peaks: 0
        embedding: null
        recurrent_width: 64
        recurrent_layers: 1
        recurrent_dropout: 0.3
        merge: concatenate
        attention_layers: 0
        attention_heads: 8
        skip: false
        dense: null
        interpolate: false
        inference_seconds: 60.0
      training: {epochs: 5, patience: null, batch: 16, chunk_seconds: 2.0, hop_seconds: 2.0,
        learning_rate: 0.003, amsgrad: false, weight_decay: 0.0, schedule: cosine,
        decay: 1.0, decay_from: 0.0, decay_every: 1.0, lowest_rate: 0.0, mixed_precision: true}
      augment: {cutout: 0.0, channel_swap: 0.0, gain_db: 0.0, speed: 0.0, pitch: 0.0,
        equalizer_db: 0.0, low_pass: 0.0, mix: 0.0}
      listens_to: []
      starts_from: null
      replica: 3
    doa1:
      features: {kind: mel-unit-intensity, sample_rate: 24000, window: 1024, fft: 1024,
        hop: 480, bands: 64, lowest_frequency: 50.0, gcc_fft: 1024}
      output: {kind: classwise, sed_weight: 0.0, doa_weight: 1.0, slots: 2}
      network:
        widths: [16, 32, 64]
        time_pooling: [2, 2, 1]
        band_pooling: [2, 2, 4]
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
      training: {epochs: 5, patience: null, batch: 16, chunk_seconds: 2.0, hop_seconds: 2.0,
        learning_rate: 0.003, amsgrad: false, weight_decay: 0.0, schedule: cosine,
        decay: 1.0, decay_from: 0.0, decay_every: 1.0, lowest_rate: 0.0, mixed_precision: true}
      augment: {cutout: 0.0, channel_swap: 0.0, gain_db: 0.0, speed: 0.0, pitch: 0.0,
        equalizer_db: 0.0, low_pass: 0.0, mix: 0.0}
      listens_to: []
      starts_from: sed1
      replica: 1
    doa2:
      features: {kind: mel-unit-intensity, sample_rate: 24000, window: 1024, fft: 1024,
        hop: 480, bands: 64, lowest_frequency: 50.0, gcc_fft: 1024}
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
      training: {epochs: 5, patience: null, batch: 16, chunk_seconds: 2.0, hop_seconds: 2.0,
        learning_rate: 0.003, amsgrad: false, weight_decay: 0.0, schedule: cosine,
        decay: 1.0, decay_from: 0.0, decay_every: 1.0, lowest_rate: 0.0, mixed_precision: true}
      augment: {cutout: 0.0, channel_swap: 0.0, gain_db: 0.0, speed: 0.0, pitch: 0.0,
        equalizer_db: 0.0, low_pass: 0.0, mix: 0.0}
      listens_to: []
      starts_from: sed2
      replica: 2
    doa3:
      features: {kind: mel-unit-intensity, sample_rate: 24000, window: 1024, fft: 1024,
        hop: 480, bands: 64, lowest_frequency: 50.0, gcc_fft: 1024}
      output: {kind: classwise, sed_weight: 0.0, doa_weight: 1.0, slots: 2}
      network:
        widths: [8, 24, 48]
        time_pooling: [2, 2, 1]
        band_pooling: [2, 2, 4]
        block: gated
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
      training: {epochs: 5, patience: null, batch: 16, chunk_seconds: 2.0, hop_seconds: 2.0,
        learning_rate: 0.003, amsgrad: false, weight_decay: 0.0, schedule: cosine,
        decay: 1.0, decay_from: 0.0, decay_every: 1.0, lowest_rate: 0.0, mixed_precision: true}
      augment: {cutout: 0.0, channel_swap: 0.0, gain_db: 0.0, speed: 0.0, pitch: 0.0,
        equalizer_db: 0.0, low_pass: 0.0, mix: 0.0}
      listens_to: []
      starts_from: sed3
      replica: 3
    stack:
      features: null
      output: {kind: activity, sed_weight: 1.0, doa_weight: 1.0, slots: 2}
      network:
        widths: [64]
        time_pooling: [4]
        band_pooling: [1]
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
      training: {epochs: 5, patience: null, batch: 16, chunk_seconds: 2.0, hop_seconds: 2.0,
        learning_rate: 0.003, amsgrad: false, weight_decay: 0.0, schedule: cosine,
        decay: 1.0, decay_from: 0.0, decay_every: 1.0, lowest_rate: 0.0, mixed_precision: true}
      augment: {cutout: 0.0, channel_swap: 0.0, gain_db: 0.0, speed: 0.0, pitch: 0.0,
        equalizer_db: 0.0, low_pass: 0.0, mix: 0.0}
      listens_to: [sed1, sed2, sed3]
      starts_from: null
      replica: 0
  normalization: n3d
  data: {train: null, validation: null}
  seed: 0
report:
  key: c2dcaaf4152f3812
  training_recordings: 300
  validation_recordings: 100
  parameters: 1320817
  training_seconds: 6077.8
  validation: {sed_error_rate: 0.1923434954619502, sed_f1: 0.8746861174219778, doa_error: 15.12704905127575,
    frame_recall: 0.8473166666666667, matching_precision: 0.6987937791935859, matching_recall: 0.6190413907087906,
    matching_f1: 0.656504368331123, same_class_accuracy: 0.19717772692601068, localization_error: 15.882074026062517,
    localization_recall: 0.794588253013242, distance_error: null, relative_distance_error: null,
    onscreen_accuracy: null}
  parts:
    sed1:
      best_epoch: 4
      history:
      - {epoch: 1, loss: 0.1491865880760905, error: 0.275396508738094, sed_error_rate: 0.32895043053292994,
        sed_f1: 0.7781574130567419}
      - {epoch: 2, loss: 0.05604836242157655, error: 0.22106001397490002, sed_error_rate: 0.27635559692808936,
        sed_f1: 0.8342355689782893}
      - {epoch: 3, loss: 0.03944056536704567, error: 0.18484330765346169, sed_error_rate: 0.23434954619501977,
        sed_f1: 0.8646629308880964}
      - {epoch: 4, loss: 0.03165057246932234, error: 0.18035150984159537, sed_error_rate: 0.22725157086339307,
        sed_f1: 0.8665485511802024}
      - {epoch: 5, loss: 0.027987577975603552, error: 0.18986405523317396, sed_error_rate: 0.23946939725389807,
        sed_f1: 0.8597412867875501}
    sed2:
      best_epoch: 3
      history:
      - {epoch: 1, loss: 0.12850624013222345, error: 0.30759339767278937, sed_error_rate: 0.3583895741214801,
        sed_f1: 0.7432027787759014}
      - {epoch: 2, loss: 0.048074338343623055, error: 0.22486011336281347, sed_error_rate: 0.26739585757505235,
        sed_f1: 0.8176756308494254}
      - {epoch: 3, loss: 0.03296567008997683, error: 0.18665797106613108, sed_error_rate: 0.22911333488480334,
        sed_f1: 0.8557973927525412}
      - {epoch: 4, loss: 0.025279015743506154, error: 0.1982132208188701, sed_error_rate: 0.2511054223877124,
        sed_f1: 0.8546789807499722}
      - {epoch: 5, loss: 0.021931744537929978, error: 0.19927140829249454, sed_error_rate: 0.25215266464975566,
        sed_f1: 0.8536098480647666}
    sed3:
      best_epoch: 5
      history:
      - {epoch: 1, loss: 0.15924361724651304, error: 0.29934776309362215, sed_error_rate: 0.35361880381661626,
        sed_f1: 0.754923277629372}
      - {epoch: 2, loss: 0.05885870066896531, error: 0.27872897341892455, sed_error_rate: 0.33593204561321854,
        sed_f1: 0.7784740987753694}
      - {epoch: 3, loss: 0.03981316985552519, error: 0.2165737272169452, sed_error_rate: 0.2713521061205492,
        sed_f1: 0.8382046516866588}
      - {epoch: 4, loss: 0.03132814367270332, error: 0.209366095590621, sed_error_rate: 0.2598324412380731,
        sed_f1: 0.8411002500568311}
      - {epoch: 5, loss: 0.027052470876588807, error: 0.20868310259982176, sed_error_rate: 0.2594833604840586,
        sed_f1: 0.8421171552844151}
    sed1 without fold 1:
      best_epoch: 3
      history:
      - {epoch: 1, loss: 0.17038270644346873, error: 0.31220351312874056, sed_error_rate: 0.3722364440307191,
        sed_f1: 0.747829417773238}
      - {epoch: 2, loss: 0.062178492903709415, error: 0.29694300853204, sed_error_rate: 0.34989527577379564,
        sed_f1: 0.7560092587097157}
      - {epoch: 3, loss: 0.042775348340471586, error: 0.21674911674322384, sed_error_rate: 0.2662322550616709,
        sed_f1: 0.8327340215752232}
      - {epoch: 4, loss: 0.03340164802223444, error: 0.23480023531287905, sed_error_rate: 0.2884570630672562,
        sed_f1: 0.8188565924414981}
      - {epoch: 5, loss: 0.030046796562771004, error: 0.22227661358441692, sed_error_rate: 0.2758901559227368,
        sed_f1: 0.831336928753903}
    sed2 without fold 1:
      best_epoch: 5
      history:
      - {epoch: 1, loss: 0.14406029180685678, error: 0.3447974458924831, sed_error_rate: 0.39434489178496623,
        sed_f1: 0.70475}
      - {epoch: 2, loss: 0.05021668011446794, error: 0.2748693525485637, sed_error_rate: 0.3331393995811031,
        sed_f1: 0.7834006944839756}
      - {epoch: 3, loss: 0.0339553227374951, error: 0.2501839344187068, sed_error_rate: 0.3052129392599488,
        sed_f1: 0.8048450704225352}
      - {epoch: 4, loss: 0.026681541703641416, error: 0.24624424487390084, sed_error_rate: 0.30509657900861065,
        sed_f1: 0.812608089260809}
      - {epoch: 5, loss: 0.02208331417540709, error: 0.24326269836780204, sed_error_rate: 0.3054456597626251,
        sed_f1: 0.818920263027021}
    sed3 without fold 1:
      best_epoch: 5
      history:
      - {epoch: 1, loss: 0.17911455563704173, error: 0.3562447030469308, sed_error_rate: 0.4148242960204794,
        sed_f1: 0.7023348899266177}
      - {epoch: 2, loss: 0.0672198952982823, error: 0.30687802319563456, sed_error_rate: 0.35978589713753784,
        sed_f1: 0.7460298507462687}
      - {epoch: 3, loss: 0.04378952693939209, error: 0.2686954361878421, sed_error_rate: 0.3163835233884105,
        sed_f1: 0.7789926510127263}
      - {epoch: 4, loss: 0.03530907770742973, error: 0.2475971192479225, sed_error_rate: 0.3071910635326972,
        sed_f1: 0.8119968250368522}
      - {epoch: 5, loss: 0.030757196264962355, error: 0.24552576701587356, sed_error_rate: 0.3043984175005818,
        sed_f1: 0.8133468834688347}
    sed1 without fold 2:
      best_epoch: 4
      history:
      - {epoch: 1, loss: 0.17592327416936557, error: 0.3195095283186956, sed_error_rate: 0.3817779846404468,
        sed_f1: 0.7427589280030555}
      - {epoch: 2, loss: 0.069346622834603, error: 0.30154996491528663, sed_error_rate: 0.36828019548522223,
        sed_f1: 0.7651802656546489}
      - {epoch: 3, loss: 0.04818352914353212, error: 0.2199097149864958, sed_error_rate: 0.26995578310449153,
        sed_f1: 0.8301363531314999}
      - {epoch: 4, loss: 0.03837587198118369, error: 0.2051386145392204, sed_error_rate: 0.2579706772166628,
        sed_f1: 0.847693448138222}
      - {epoch: 5, loss: 0.03403952716539303, error: 0.20556296919210978, sed_error_rate: 0.25831975797067724,
        sed_f1: 0.8471938195864577}
    sed2 without fold 2:
      best_epoch: 5
      history:
      - {epoch: 1, loss: 0.14690011402964592, error: 0.27809106584629284, sed_error_rate: 0.33279031882708865,
        sed_f1: 0.776608187134503}
      - {epoch: 2, loss: 0.05596868246297042, error: 0.2464558096604019, sed_error_rate: 0.3016057714684664,
        sed_f1: 0.8086941521476626}
      - {epoch: 3, loss: 0.03923635855813821, error: 0.2368715613990569, sed_error_rate: 0.28799162206190365,
        sed_f1: 0.8142484992637898}
      - {epoch: 4, loss: 0.030205935277044772, error: 0.22534192826024335, sed_error_rate: 0.28089364673027695,
        sed_f1: 0.8302097902097902}
      - {epoch: 5, loss: 0.025428768982489903, error: 0.2080635480753531, sed_error_rate: 0.25738887595997206,
        sed_f1: 0.8412617798092659}
    sed3 without fold 2:
      best_epoch: 3
      history:
      - {epoch: 1, loss: 0.1856354514459769, error: 0.33620935882367153, sed_error_rate: 0.397370258319758,
        sed_f1: 0.724951540672415}
      - {epoch: 2, loss: 0.07459939382473628, error: 0.29819981654789696, sed_error_rate: 0.35664417035140794,
        sed_f1: 0.760244537255614}
      - {epoch: 3, loss: 0.04949912780026595, error: 0.24132178120003003, sed_error_rate: 0.29020246683732837,
        sed_f1: 0.8075589044372683}
      - {epoch: 4, loss: 0.039386712779601415, error: 0.24331941284605324, sed_error_rate: 0.30125669071445194,
        sed_f1: 0.8146178650223455}
      - {epoch: 5, loss: 0.03475808049738407, error: 0.24283508582251584, sed_error_rate: 0.3027693739818478,
        sed_f1: 0.8170992023368161}
    sed1 without fold 3:
      best_epoch: 5
      history:
      - {epoch: 1, loss: 0.16987059421340625, error: 0.3222942640402856, sed_error_rate: 0.3822434256457994,
        sed_f1: 0.7376548975652282}
      - {epoch: 2, loss: 0.06367926981051764, error: 0.25766359883997825, sed_error_rate: 0.3170816848964394,
        sed_f1: 0.8017544872164829}
      - {epoch: 3, loss: 0.04410059504707654, error: 0.22633266672111235, sed_error_rate: 0.2793809634628811,
        sed_f1: 0.8267156300206564}
      - {epoch: 4, loss: 0.035818969269593555, error: 0.21277757216851942, sed_error_rate: 0.26844309983709563,
        sed_f1: 0.8428879555000568}
      - {epoch: 5, loss: 0.03165954306224982, error: 0.21246315087903994, sed_error_rate: 0.2658831743076565,
        sed_f1: 0.8409568725495766}
    sed2 without fold 3:
      best_epoch: 5
      history:
      - {epoch: 1, loss: 0.142906484435002, error: 0.33705754960897905, sed_error_rate: 0.39457761228764254,
        sed_f1: 0.7204625130696845}
      - {epoch: 2, loss: 0.05271464142203331, error: 0.2254670273609833, sed_error_rate: 0.27554107516872234,
        sed_f1: 0.8246070204467557}
      - {epoch: 3, loss: 0.038076360935966176, error: 0.2328043179223778, sed_error_rate: 0.29346055387479636,
        sed_f1: 0.8278519180300408}
      - {epoch: 4, loss: 0.028500518163045246, error: 0.23112668350964322, sed_error_rate: 0.2938096346288108,
        sed_f1: 0.8315562676095244}
      - {epoch: 5, loss: 0.024983435494204363, error: 0.22343766879330015, sed_error_rate: 0.28578077728647894,
        sed_f1: 0.8389054396998786}
    sed3 without fold 3:
      best_epoch: 5
      history:
      - {epoch: 1, loss: 0.1801450242102146, error: 0.37768973610669787, sed_error_rate: 0.44484524086572025,
        sed_f1: 0.6894657686523246}
      - {epoch: 2, loss: 0.07100025305648645, error: 0.30250873754671515, sed_error_rate: 0.36525482895043054,
        sed_f1: 0.7602373538570002}
      - {epoch: 3, loss: 0.04760375709831715, error: 0.23112636523260507, sed_error_rate: 0.2881079823132418,
        sed_f1: 0.8258552518480317}
      - {epoch: 4, loss: 0.03723995016515255, error: 0.21898735899608757, sed_error_rate: 0.2753083546660461,
        sed_f1: 0.837333636673871}
      - {epoch: 5, loss: 0.033623162776231764, error: 0.2169427638514399, sed_error_rate: 0.2718175471259018,
        sed_f1: 0.837932019423022}
    stack:
      best_epoch: 1
      history:
      - {epoch: 1, loss: 0.10223472874022715, error: 0.1606791734570756, sed_error_rate: 0.19629974400744707,
        sed_f1: 0.8749413970932959}
      - {epoch: 2, loss: 0.04159283855695072, error: 0.1857791122089047, sed_error_rate: 0.22643704910402607,
        sed_f1: 0.8548788246862167}
      - {epoch: 3, loss: 0.03685533540194348, error: 0.16284773737647837, sed_error_rate: 0.19746334652082848,
        sed_f1: 0.8717678717678717}
      - {epoch: 4, loss: 0.033728141663513324, error: 0.17263846088425386, sed_error_rate: 0.20979753316267163,
        sed_f1: 0.8645206113941639}
      - {epoch: 5, loss: 0.031741731059051, error: 0.1675591317942218, sed_error_rate: 0.2047940423551315,
        sed_f1: 0.8696757787666879}
    doa1:
      best_epoch: 5
      history:
      - {epoch: 1, loss: 1.12756725727559, error: 0.19092929095157365, localization_error: 34.367272371283256}
      - {epoch: 2, loss: 0.7733696219552686, error: 0.1532229307579269, localization_error: 27.580127536426843}
      - {epoch: 3, loss: 0.6775495402554635, error: 0.13539732221261083, localization_error: 24.37151799826995}
      - {epoch: 4, loss: 0.6135755497862984, error: 0.1260852762620233, localization_error: 22.695349727164192}
      - {epoch: 5, loss: 0.5913547944959061, error: 0.12268836597082416, localization_error: 22.08390587474835}
    doa2:
      best_epoch: 5
      history:
      - {epoch: 1, loss: 1.1737932093825265, error: 0.2016973842273832, localization_error: 36.30552916092898}
      - {epoch: 2, loss: 0.8067038419191621, error: 0.15642936774895533, localization_error: 28.15728619481196}
      - {epoch: 3, loss: 0.6805215910421172, error: 0.1322857780289303, localization_error: 23.81144004520745}
      - {epoch: 4, loss: 0.6135428358352417, error: 0.12004139515908488, localization_error: 21.60745112863528}
      - {epoch: 5, loss: 0.5729474802741361, error: 0.11729083527532531, localization_error: 21.112350349558557}
    doa3:
      best_epoch: 5
      history:
      - {epoch: 1, loss: 1.115455049604548, error: 0.16926323853768108, localization_error: 30.467382936782595}
      - {epoch: 2, loss: 0.7775053661945235, error: 0.14454409786011366, localization_error: 26.017937614820458}
      - {epoch: 3, loss: 0.6842869842031286, error: 0.1321676929259417, localization_error: 23.7901847266695}
      - {epoch: 4, loss: 0.618524137811593, error: 0.12616534750096672, localization_error: 22.70976255017401}
      - {epoch: 5, loss: 0.5902897508593267, error: 0.12297727818638256, localization_error: 22.13591007354886}
