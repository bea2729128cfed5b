package io.rookery.api.route;

import java.util.stream.Stream;

/** Reads from a request and its answer what was changed. It never shows a secret. */
public interface AuditRule<Q, R> {
    Stream<AuditEntry> changes(Q request, R response);
}
