package io.rookery.tiering.store.s3;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.rookery.runtime.Scheduler;
import io.rookery.tiering.store.ObjectContent;
import io.rookery.tiering.store.ObjectStore;
import io.rookery.tiering.store.ObjectStoreException;
import io.rookery.tiering.store.ObjectStoreException.Kind;
import io.rookery.tiering.store.RangeSink;
import io.rookery.tiering.store.StoreCalls;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.core.async.AsyncResponseTransformer;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;
import software.amazon.awssdk.services.s3.model.ObjectIdentifier;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.S3Error;

/** A prefix of an S3 bucket. No segment reaches S3's limit of 5 GB for one request, so nothing is uploaded in parts. */
public final class S3Store implements ObjectStore {
    private static final int READ_BACK_BYTES = 4 << 20;

    private final S3Location location;
    private final S3Failures failures;
    private final StoreCalls calls;
    private final S3Connection connection;
    private volatile boolean serverChecksCrc32c;

    public S3Store(S3Location location, Scheduler scheduler) {
        this.location = location;
        failures = new S3Failures(location);
        calls = new StoreCalls(scheduler, location.describe(), failures::classify);
        connection = new S3Connection(location, scheduler.workers());
    }

    /** A server that ignores the checksum must show by its entity tag what it has stored, or else by giving it back. */
    @Override
    public CompletionStage<Void> put(String key, ObjectContent content) {
        return calls.upload(content, borrowed -> {
            String checksum = Base64.getEncoder()
                    .encodeToString(ByteBuffer.allocate(Integer.BYTES)
                            .putInt(content.crc32c())
                            .array());
            var body = new S3UploadBody(borrowed, calls.writers(), !serverChecksCrc32c);
            PutObjectRequest request = PutObjectRequest.builder()
                    .bucket(location.bucket())
                    .key(location.prefix() + key)
                    .checksumCRC32C(checksum)
                    .overrideConfiguration(deadline(content.size()))
                    .build();
            return connection
                    .client()
                    .putObject(request, body)
                    .exceptionallyCompose(
                            failure -> failedFuture(body.fault().orElseGet(() -> failures.classify(failure))))
                    .thenCompose(stored -> {
                        boolean isChecked = checksum.equals(stored.checksumCRC32C());
                        serverChecksCrc32c = isChecked;
                        return isChecked || body.hasMd5(stored.eTag())
                                ? completedFuture(null)
                                : readBack(key, borrowed, 0, new CRC32C());
                    });
        });
    }

    @Override
    public CompletionStage<ByteBuffer> get(String key) {
        return calls.read(
                0,
                () -> orMissing(
                        key,
                        connection
                                .client()
                                .getObject(download(key, 0).build(), AsyncResponseTransformer.toBytes())
                                .thenApply(bytes -> ByteBuffer.wrap(bytes.asByteArrayUnsafe()))));
    }

    @Override
    public CompletionStage<ByteBuffer> get(String key, long position, int length) {
        ByteBuffer bytes = ByteBuffer.allocate(length);
        return stream(key, position, length, (at, piece) -> bytes.put(at, piece, piece.position(), piece.remaining()))
                .thenApply(done -> bytes);
    }

    @Override
    public CompletionStage<Void> stream(String key, long position, int length, RangeSink sink) {
        return calls.read(
                length,
                () -> orMissing(
                        key,
                        connection
                                .client()
                                .getObject(
                                        download(key, length)
                                                .range("bytes=" + position + "-" + (position + length - 1))
                                                .build(),
                                        new S3RangeDownload(key, length, sink))));
    }

    @Override
    public CompletionStage<List<String>> list(String prefix, String after, int limit) {
        return list(
                ListObjectsV2Request.builder()
                        .bucket(location.bucket())
                        .prefix(location.prefix() + prefix)
                        .startAfter(after.isEmpty() ? null : location.prefix() + after)
                        .maxKeys(limit)
                        .overrideConfiguration(deadline(0))
                        .build(),
                new ArrayList<>(),
                limit);
    }

    @Override
    public CompletionStage<Void> delete(List<String> keys) {
        List<ObjectIdentifier> objects = keys.stream()
                .map(key ->
                        ObjectIdentifier.builder().key(location.prefix() + key).build())
                .toList();
        if (objects.size() == 1) {
            // The usual case, an old head. Amazon charges nothing for this request.
            return calls.write(
                    0,
                    () -> connection
                            .client()
                            .deleteObject(request -> request.bucket(location.bucket())
                                    .key(objects.get(0).key())
                                    .overrideConfiguration(deadline(0)))
                            .<Void>thenApply(deleted -> null)
                            .exceptionallyCompose(failure ->
                                    S3Failures.isMissing(failure) ? completedFuture(null) : failedFuture(failure)));
        }
        return calls.write(
                0,
                () -> connection
                        .client()
                        .deleteObjects(request -> request.bucket(location.bucket())
                                .delete(all -> all.objects(objects).quiet(true))
                                .overrideConfiguration(deadline(0)))
                        .thenAccept(answer -> {
                            for (S3Error error : answer.errors()) {
                                if (!"NoSuchKey".equals(error.code())) {
                                    throw failures.ofAnswer(
                                            answer.sdkHttpResponse().statusCode(), error.code());
                                }
                            }
                        }));
    }

    @Override
    public CompletionStage<Void> copy(String sourceKey, String targetKey) {
        CompletionStage<Void> copy = calls.write(
                Integer.MAX_VALUE,
                () -> connection
                        .client()
                        .copyObject(request -> request.sourceBucket(location.bucket())
                                .sourceKey(location.prefix() + sourceKey)
                                .destinationBucket(location.bucket())
                                .destinationKey(location.prefix() + targetKey)
                                .overrideConfiguration(deadline(Integer.MAX_VALUE)))
                        .thenApply(copied -> null));
        // Servers differ in what they call a source that is not there.
        return copy.exceptionallyCompose(failure -> get(sourceKey, 0, 1)
                .handle((read, unread) -> unread != null && ObjectStoreException.isMissing(unread) ? unread : failure)
                .thenCompose(CompletableFuture::failedFuture));
    }

    @Override
    public void close() {
        connection.close();
    }

    /** A server may end a page early, and still have more. */
    private CompletionStage<List<String>> list(ListObjectsV2Request request, List<String> keys, int limit) {
        return calls.read(0, () -> connection.client().listObjectsV2(request)).thenCompose(page -> {
            page.contents().stream()
                    .map(object -> object.key().substring(location.prefix().length()))
                    // Consoles make such entries for folders.
                    .filter(key -> !key.isEmpty() && !key.endsWith("/"))
                    .limit((long) limit - keys.size())
                    .forEach(keys::add);
            return keys.size() < limit && Boolean.TRUE.equals(page.isTruncated())
                    ? nextPage(request, page.nextContinuationToken(), keys, limit)
                    : completedFuture(keys);
        });
    }

    private CompletionStage<List<String>> nextPage(
            ListObjectsV2Request request, @Nullable String token, List<String> keys, int limit) {
        if (token == null || token.equals(request.continuationToken())) {
            throw failures.failure(Kind.PASSING, "has broken off a listing.");
        }
        return list(request.toBuilder().continuationToken(token).build(), keys, limit);
    }

    private CompletionStage<Void> readBack(String key, ObjectContent content, long position, CRC32C checksum) {
        if (position == content.size()) {
            return (int) checksum.getValue() == content.crc32c()
                    ? completedFuture(null)
                    : failedFuture(failures.failure(
                            Kind.PASSING, "has stored other bytes than were sent for %s.".formatted(key)));
        }
        int length = (int) Math.min(READ_BACK_BYTES, content.size() - position);
        return get(key, position, length).thenCompose(bytes -> {
            checksum.update(bytes);
            return readBack(key, content, position + length, checksum);
        });
    }

    private GetObjectRequest.Builder download(String key, int bytes) {
        return GetObjectRequest.builder()
                .bucket(location.bucket())
                .key(location.prefix() + key)
                .overrideConfiguration(deadline(bytes));
    }

    /** So that the client lets go of a request that its caller has given up. */
    private static AwsRequestOverrideConfiguration deadline(long bytes) {
        return AwsRequestOverrideConfiguration.builder()
                .apiCallTimeout(Duration.ofMillis(StoreCalls.millisFor(bytes)))
                .build();
    }

    private static <T> CompletionStage<T> orMissing(String key, CompletionStage<T> answer) {
        return answer.exceptionallyCompose(
                failure -> failedFuture(S3Failures.isMissing(failure) ? ObjectStoreException.missing(key) : failure));
    }
}
