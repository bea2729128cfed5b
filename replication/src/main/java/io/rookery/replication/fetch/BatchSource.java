package io.rookery.replication.fetch;

import io.rookery.log.LogRead;

/** One partition's batches, local or remote, as far as the reader of a fetch may see them. */
interface BatchSource {
    LogRead read(long offset, int maxBytes, boolean atLeastOneBatch);
}
