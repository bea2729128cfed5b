package io.rookery.replication.fetch;

import io.rookery.protocol.message.FetchResponse;
import java.util.concurrent.CompletionStage;

/**
 * A fetch that is being served.
 *
 * @param endWait has it answered now, with whatever there is
 */
public record PendingFetch(CompletionStage<FetchResponse> response, Runnable endWait) {}
