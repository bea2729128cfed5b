package io.rookery.api.progress;

import io.rookery.protocol.Bytes;
import java.util.NavigableMap;

/** A new lease, and the entries that its first write will change. The caller may keep and change the map. */
public record OpenedProgress(ProgressLease lease, NavigableMap<Long, Bytes> entries) {}
