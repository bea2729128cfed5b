package io.rookery.queues.state;

import io.rookery.protocol.Bytes;
import java.util.List;
import java.util.Map;

/** The entries of {@link StoredShareState} to write and to delete. No key is in both. */
public record StateChanges(Map<Long, Bytes> puts, List<Long> deletes) {}
