package io.rookery.tiering.store;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** Content that a request may read until it is given back. Its owner then releases the files behind it. */
final class BorrowedContent implements ObjectContent {
    private final ObjectContent content;
    private final CompletableFuture<Void> unused = new CompletableFuture<>();
    private int reads;
    private boolean isGivenBack;

    BorrowedContent(ObjectContent content) {
        this.content = content;
    }

    @Override
    public long size() {
        return content.size();
    }

    @Override
    public int crc32c() {
        return content.crc32c();
    }

    @Override
    public void read(ByteBuffer target, long position) throws IOException {
        synchronized (this) {
            if (isGivenBack) {
                throw new IOException("The upload has ended");
            }
            reads++;
        }
        try {
            content.read(target, position);
        } finally {
            synchronized (this) {
                reads--;
            }
            completeIfUnused();
        }
    }

    /** Completes once no read is under way. */
    CompletionStage<Void> giveBack() {
        synchronized (this) {
            isGivenBack = true;
        }
        completeIfUnused();
        return unused;
    }

    private void completeIfUnused() {
        synchronized (this) {
            if (!isGivenBack || reads > 0) {
                return;
            }
        }
        unused.complete(null);
    }
}
