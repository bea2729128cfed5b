package io.rookery.tiering.store.s3;

import io.rookery.tiering.store.ObjectStoreException;
import io.rookery.tiering.store.ObjectStoreException.Kind;
import io.rookery.tiering.store.RangeSink;
import java.io.EOFException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscriber;
import org.reactivestreams.Subscription;
import software.amazon.awssdk.core.async.AsyncResponseTransformer;
import software.amazon.awssdk.core.async.SdkPublisher;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;

/** Hands a range to a sink as it arrives. */
final class S3RangeDownload implements AsyncResponseTransformer<GetObjectResponse, Void> {
    private final String key;
    private final int length;
    private final RangeSink sink;
    private volatile CompletableFuture<Void> attempt = new CompletableFuture<>();
    private volatile long announcedBytes;

    S3RangeDownload(String key, int length, RangeSink sink) {
        this.sink = sink;
        this.key = key;
        this.length = length;
    }

    @Override
    public CompletableFuture<Void> prepare() {
        attempt = new CompletableFuture<>();
        return attempt;
    }

    @Override
    public void onResponse(GetObjectResponse response) {
        announcedBytes = Objects.requireNonNullElse(response.contentLength(), (long) length);
    }

    @Override
    public void onStream(SdkPublisher<ByteBuffer> body) {
        body.subscribe(new Pieces(attempt, announcedBytes));
    }

    @Override
    public void exceptionOccurred(Throwable failure) {
        attempt.completeExceptionally(failure);
    }

    /** One attempt's. */
    private final class Pieces implements Subscriber<ByteBuffer> {
        private final CompletableFuture<Void> outcome;
        private final long announced;
        private @Nullable Subscription subscription;
        private int at;

        Pieces(CompletableFuture<Void> outcome, long announced) {
            this.outcome = outcome;
            this.announced = announced;
        }

        /** Nothing piles up, as each piece is dealt with at once. Asking for each would cost more than copying it. */
        @Override
        public void onSubscribe(Subscription given) {
            subscription = given;
            given.request(Long.MAX_VALUE);
        }

        @Override
        public void onNext(ByteBuffer piece) {
            int bytes = piece.remaining();
            if (announced > length || bytes > length - at) {
                onError(new ObjectStoreException(
                        Kind.REFUSED,
                        "The server sends more of %s than was asked for. It must support ranges.".formatted(key)));
                Objects.requireNonNull(subscription).cancel();
            } else if (!outcome.isDone()) {
                sink.accept(at, piece);
                at += bytes;
            }
        }

        @Override
        public void onError(Throwable failure) {
            outcome.completeExceptionally(failure);
        }

        @Override
        public void onComplete() {
            if (at == length) {
                outcome.complete(null);
            } else {
                onError(announced < length ? ObjectStoreException.missing(key) : new EOFException());
            }
        }
    }
}
