package io.rookery.tiering.store.s3;

import io.netty.channel.EventLoopGroup;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.rookery.runtime.Quoting;
import io.rookery.tiering.store.ObjectStoreException;
import io.rookery.tiering.store.ObjectStoreException.Kind;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.ProfileCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.client.config.SdkAdvancedAsyncClientOption;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.http.nio.netty.NettyNioAsyncHttpClient;
import software.amazon.awssdk.http.nio.netty.SdkEventLoopGroup;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.regions.providers.DefaultAwsRegionProviderChain;
import software.amazon.awssdk.services.s3.LegacyMd5Plugin;
import software.amazon.awssdk.services.s3.S3AsyncClient;
import software.amazon.awssdk.services.s3.S3AsyncClientBuilder;

/** The client and its threads. They are made at the first request, since finding a region or a role can take seconds. */
final class S3Connection implements AutoCloseable {
    private static final int CONNECTIONS = 128;
    private static final Duration SILENCE = Duration.ofSeconds(20);

    private record Parts(S3AsyncClient client, AwsCredentialsProvider credentials, EventLoopGroup loops) {}

    private final S3Location location;
    private final Executor completions;
    private @Nullable Parts parts;
    private boolean closed;

    S3Connection(S3Location location, Executor completions) {
        this.location = location;
        this.completions = completions;
    }

    /** It may wait for credentials. */
    S3AsyncClient client() {
        Parts open = open();
        try {
            open.credentials().resolveCredentials();
        } catch (RuntimeException failure) {
            // Its message can quote a profile's lines, or what a credential process has printed.
            throw new ObjectStoreException(
                    Kind.REFUSED,
                    location.profile()
                            .map(name ->
                                    "The profile %s gives no credentials. Correct it, or rookery.remote.s3.profile."
                                            .formatted(Quoting.quote(name)))
                            .orElse(
                                    "Neither the environment, a profile nor a role gives credentials. Provide one, or set rookery.remote.s3.access.key.id and rookery.remote.s3.secret.access.key."));
        }
        return open.client();
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (parts != null) {
            parts.client().close();
            parts.loops().shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly();
            parts = null;
        }
    }

    private synchronized Parts open() {
        if (closed) {
            throw new ObjectStoreException(Kind.PASSING, "The broker is stopping.");
        }
        if (parts == null) {
            Region region = region();
            AwsCredentialsProvider credentials = credentials();
            EventLoopGroup loops = newLoops();
            try {
                parts = new Parts(build(region, credentials, loops), credentials, loops);
            } catch (RuntimeException failure) {
                loops.shutdownGracefully(0, 1, TimeUnit.SECONDS);
                throw failure;
            }
        }
        return parts;
    }

    @SuppressWarnings("deprecation") // The client accepts only the kinds of group that Netty 4.1 had.
    private static EventLoopGroup newLoops() {
        int threads = Math.max(2, Runtime.getRuntime().availableProcessors() / 4);
        return new io.netty.channel.nio.NioEventLoopGroup(threads, new DefaultThreadFactory("rookery-s3", true));
    }

    private S3AsyncClient build(Region region, AwsCredentialsProvider credentials, EventLoopGroup loops) {
        S3AsyncClientBuilder builder = S3AsyncClient.builder()
                .region(region)
                .credentialsProvider(credentials)
                .forcePathStyle(location.pathStyle())
                // Uploads bring their own checksum, and reads are checked against the index. Many servers know only MD5
                // for a deletion.
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
                .addPlugin(LegacyMd5Plugin.create())
                .asyncConfiguration(async ->
                        async.advancedOption(SdkAdvancedAsyncClientOption.FUTURE_COMPLETION_EXECUTOR, completions))
                .httpClientBuilder(NettyNioAsyncHttpClient.builder()
                        .eventLoopGroup(SdkEventLoopGroup.create(loops, NioSocketChannel::new))
                        .maxConcurrency(CONNECTIONS)
                        .connectionAcquisitionTimeout(SILENCE)
                        .readTimeout(SILENCE)
                        .writeTimeout(SILENCE));
        location.endpoint().ifPresent(builder::endpointOverride);
        return builder.build();
    }

    private AwsCredentialsProvider credentials() {
        return location.keys()
                .<AwsCredentialsProvider>map(
                        keys -> StaticCredentialsProvider.create(AwsBasicCredentials.create(keys.id(), keys.secret())))
                .or(() -> location.profile().map(ProfileCredentialsProvider::create))
                .orElseGet(() -> DefaultCredentialsProvider.builder().build());
    }

    private Region region() {
        if (location.region().isPresent() || location.endpoint().isPresent()) {
            return location.region().map(Region::of).orElse(Region.US_EAST_1);
        }
        try {
            return DefaultAwsRegionProviderChain.builder()
                    .profileName(location.profile().orElse(null))
                    .build()
                    .getRegion();
        } catch (SdkClientException unknown) {
            throw new ObjectStoreException(
                    Kind.REFUSED, location.describe() + " is in no known region. Set rookery.remote.s3.region.");
        }
    }
}
