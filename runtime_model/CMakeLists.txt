elision_layer(runtime_model)
# A handshake runs through several files here. As one translation unit they inline into each other.
set_target_properties(runtime_model PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
