package io.rookery.tiering.store.s3;

import io.rookery.tiering.store.ObjectStoreException;
import io.rookery.tiering.store.ObjectStoreException.Kind;
import java.io.EOFException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import software.amazon.awssdk.core.async.AsyncResponseTransformer;
import software.amazon.awssdk.core.async.SdkPublisher;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;

/** Collects a range in one buffer of its size. The client's own collector grows one, and then copies it. */
final class S3RangeDownload implements AsyncResponseTransformer<GetObjectResponse, ByteBuffer> {
    private final String key;
    private final int length;
    private volatile CompletableFuture<ByteBuffer> attempt = new CompletableFuture<>();
    private volatile long announcedBytes;

    S3RangeDownload(String key, int length) {
        this.key = key;
        this.length = length;
    }

    @Override
    public CompletableFuture<ByteBuffer> prepare() {
        attempt = new CompletableFuture<>();
        return attempt;
    }

    @Override
    public void onResponse(GetObjectResponse response) {
        announcedBytes = Objects.requireNonNullElse(response.contentLength(), (long) length);
    }

    @Override
    public void onStream(SdkPublisher<ByteBuffer> body) {
        CompletableFuture<ByteBuffer> outcome = attempt;
        boolean endsEarly = announcedBytes < length;
        ByteBuffer bytes = ByteBuffer.allocate(length);
        body.subscribe((ByteBuffer piece) -> {
                    if (piece.remaining() > bytes.remaining()) {
                        throw new ObjectStoreException(
                                Kind.REFUSED,
                                "The server sends more of %s than was asked for. It must support ranges."
                                        .formatted(key));
                    }
                    bytes.put(piece);
                })
                .whenComplete((done, failure) -> {
                    if (failure != null) {
                        outcome.completeExceptionally(failure);
                    } else if (bytes.hasRemaining()) {
                        outcome.completeExceptionally(
                                endsEarly ? ObjectStoreException.missing(key) : new EOFException());
                    } else {
                        outcome.complete(bytes.flip());
                    }
                });
    }

    @Override
    public void exceptionOccurred(Throwable failure) {
        attempt.completeExceptionally(failure);
    }
}
