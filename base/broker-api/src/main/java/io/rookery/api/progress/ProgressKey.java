package io.rookery.api.progress;

import io.rookery.protocol.Uuid;

/** An owner's progress in one partition. It goes with its topic, unless the id is {@link Uuid#ZERO}. */
public record ProgressKey(ProgressOwner owner, Uuid topicId, int partition) {}
