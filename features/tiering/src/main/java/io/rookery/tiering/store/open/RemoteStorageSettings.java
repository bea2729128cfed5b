package io.rookery.tiering.store.open;

import static io.rookery.settings.Setting.broker;
import static io.rookery.settings.ValueTypes.flag;
import static io.rookery.settings.ValueTypes.longs;
import static io.rookery.settings.ValueTypes.matching;
import static io.rookery.settings.ValueTypes.secret;
import static io.rookery.settings.ValueTypes.text;

import io.rookery.settings.FeatureSettings;
import io.rookery.settings.Setting;
import java.util.Optional;

/** How the store is reached. Its switch and its address are in {@link TieredStorageSettings}. */
public final class RemoteStorageSettings implements FeatureSettings {
    public static final Setting<Optional<String>> ENDPOINT = broker(
            "rookery.remote.s3.endpoint",
            text().optional(),
            null,
            "The address of an S3 server that is not Amazon's, such as https://storage.example.com:9000.");
    public static final Setting<Optional<String>> REGION = broker(
            "rookery.remote.s3.region",
            matching("[\\w-]+", "letters, digits and hyphens").optional(),
            null,
            "The bucket's region. Unset, it is us-east-1 with an endpoint, and otherwise that of the environment, the profile or the instance.");
    public static final Setting<Optional<Boolean>> PATH_STYLE = broker(
            "rookery.remote.s3.path.style",
            flag().optional(),
            null,
            "Whether the bucket is named in the path, and not in the host. Unset, it is true if there is an endpoint.");
    public static final Setting<Optional<String>> KEY_ID = broker(
            "rookery.remote.s3.access.key.id",
            secret(),
            null,
            "The id of an access key. Without one or a profile, credentials come from the environment, the default profile or a role.");
    public static final Setting<Optional<String>> SECRET_KEY =
            broker("rookery.remote.s3.secret.access.key", secret(), null, "That key's secret.");
    public static final Setting<Optional<String>> PROFILE = broker(
            "rookery.remote.s3.profile", text().optional(), null, "The profile in ~/.aws that gives the credentials.");
    public static final Setting<Long> CACHE_BYTES = broker(
            "rookery.remote.cache.bytes",
            longs(1 << 20),
            64 << 20,
            "The memory, off the heap, for remote records that were read last or are read ahead. It gets at most an eighth of the JVM's limit on direct buffers.");
}
