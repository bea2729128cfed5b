package io.rookery.tiering.store.s3;

import io.rookery.tiering.store.ContentCursor;
import io.rookery.tiering.store.ObjectContent;
import io.rookery.tiering.store.ObjectStoreException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Optional;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscriber;
import org.reactivestreams.Subscription;
import software.amazon.awssdk.core.async.AsyncRequestBody;

/** Reads an upload's content as fast as the connection takes it. Each attempt reads it afresh. */
final class S3UploadBody implements AsyncRequestBody {
    private final ObjectContent content;
    private final Executor readers;
    private final boolean takesMd5;
    private volatile @Nullable String md5;
    private volatile @Nullable ObjectStoreException fault;

    S3UploadBody(ObjectContent content, Executor readers, boolean takesMd5) {
        this.content = content;
        this.readers = readers;
        this.takesMd5 = takesMd5;
    }

    /** Whether an entity tag is the MD5 of the content, as it has been sent. */
    boolean hasMd5(@Nullable String entityTag) {
        return entityTag != null && entityTag.replace("\"", "").equalsIgnoreCase(md5);
    }

    /** Why the content could not be sent, which the client may report as a broken connection. */
    Optional<ObjectStoreException> fault() {
        return Optional.ofNullable(fault);
    }

    @Override
    public Optional<Long> contentLength() {
        return Optional.of(content.size());
    }

    @Override
    public void subscribe(Subscriber<? super ByteBuffer> subscriber) {
        var attempt = new Attempt(subscriber);
        subscriber.onSubscribe(attempt);
        attempt.resume();
    }

    private static MessageDigest newMd5() {
        try {
            return MessageDigest.getInstance("MD5");
        } catch (NoSuchAlgorithmException absent) {
            throw new IllegalStateException(absent);
        }
    }

    private final class Attempt implements Subscription {
        private final Subscriber<? super ByteBuffer> subscriber;
        private final ContentCursor cursor = new ContentCursor(content);
        private final Optional<MessageDigest> digest = takesMd5 ? Optional.of(newMd5()) : Optional.empty();
        private long demand;
        // Nothing may be sent before onSubscribe has returned.
        private boolean isSending = true;
        private boolean isOver;

        Attempt(Subscriber<? super ByteBuffer> subscriber) {
            this.subscriber = subscriber;
        }

        @Override
        public void request(long pieces) {
            synchronized (this) {
                demand += Math.min(pieces, Long.MAX_VALUE - demand);
                if (isSending) {
                    return;
                }
                isSending = true;
            }
            resume();
        }

        @Override
        public synchronized void cancel() {
            isOver = true;
        }

        void resume() {
            readers.execute(this::send);
        }

        private void send() {
            try {
                while (cursor.hasNext()) {
                    if (!takeDemand()) {
                        return;
                    }
                    ByteBuffer piece = cursor.next(cursor.newBuffer());
                    digest.ifPresent(sum -> {
                        sum.update(piece.duplicate());
                        if (!cursor.hasNext()) {
                            md5 = HexFormat.of().formatHex(sum.digest());
                        }
                    });
                    subscriber.onNext(piece);
                }
                subscriber.onComplete();
            } catch (ObjectStoreException failure) {
                fault = failure;
                subscriber.onError(failure);
            }
        }

        private synchronized boolean takeDemand() {
            isSending = !isOver && demand > 0;
            if (isSending) {
                demand--;
            }
            return isSending;
        }
    }
}
