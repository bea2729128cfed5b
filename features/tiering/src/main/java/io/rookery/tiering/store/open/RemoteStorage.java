package io.rookery.tiering.store.open;

import io.rookery.runtime.Disk;
import io.rookery.runtime.Environment;
import io.rookery.runtime.StartupException;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.TieredStorageSettings;
import io.rookery.tiering.store.ObjectStore;
import io.rookery.tiering.store.folder.FolderStore;
import io.rookery.tiering.store.s3.S3Location;
import io.rookery.tiering.store.s3.S3Store;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A store whose settings are sound. No objection quotes an address, since somebody may have put a password in it. */
public final class RemoteStorage {
    private static final Logger LOG = LoggerFactory.getLogger(RemoteStorage.class);
    private static final String S3_CLIENT = "software.amazon.awssdk.services.s3.S3AsyncClient";

    private final BiFunction<Disk, Environment, ObjectStore> opener;

    private RemoteStorage(BiFunction<Disk, Environment, ObjectStore> opener) {
        this.opener = opener;
    }

    /** Empty if the broker does not tier. Throws a {@link StartupException} for settings that cannot work. */
    public static Optional<RemoteStorage> of(BrokerSettings settings) {
        Optional<RemoteStorage> named = settings.get(TieredStorageSettings.URL).map(url -> at(url, settings));
        if (named.isPresent() && !settings.get(TieredStorageSettings.SYSTEM_ENABLED)) {
            LOG.warn(
                    "Ignoring {}, since {} is false",
                    TieredStorageSettings.URL.name(),
                    TieredStorageSettings.SYSTEM_ENABLED.name());
            return Optional.empty();
        }
        return named;
    }

    /** It makes no request. The caller closes it, before the environment's scheduler. */
    public ObjectStore open(Disk disk, Environment environment) {
        return opener.apply(disk, environment);
    }

    private static RemoteStorage at(String text, BrokerSettings settings) {
        Optional<URI> url = parse(text);
        Optional<Path> folder = url.filter(found -> "file".equals(found.getScheme()) && found.getAuthority() == null)
                .map(found -> Path.of(found.getPath()).normalize());
        if (folder.isPresent()) {
            return new RemoteStorage((disk, environment) -> new FolderStore(disk, folder.get(), environment));
        }
        S3Location location = url.filter(found -> "s3".equals(found.getScheme())
                        && Objects.toString(found.getAuthority(), "").matches("[\\w.-]+"))
                .map(found -> locate(found, settings))
                .orElseThrow(
                        () -> new StartupException(
                                "rookery.remote.url must be s3://BUCKET/PREFIX or file:///PATH, with spaces percent-encoded. Credentials and the endpoint have settings of their own."));
        requireClient();
        return new RemoteStorage((disk, environment) -> new S3Store(location, environment.scheduler()));
    }

    static S3Location locate(URI url, BrokerSettings settings) {
        Optional<URI> endpoint = settings.get(RemoteStorageSettings.ENDPOINT)
                .map(
                        text -> parse(text)
                                .filter(found -> found.getHost() != null
                                        && Objects.toString(found.getScheme(), "")
                                                .matches("https?"))
                                .orElseThrow(
                                        () -> new StartupException(
                                                "rookery.remote.s3.endpoint must be https://HOST:PORT or http://HOST:PORT, without credentials. The port is optional.")));
        Optional<String> id = settings.get(RemoteStorageSettings.KEY_ID);
        Optional<String> secret = settings.get(RemoteStorageSettings.SECRET_KEY);
        Optional<String> profile = settings.get(RemoteStorageSettings.PROFILE);
        if (id.isPresent() != secret.isPresent()) {
            throw new StartupException(
                    "rookery.remote.s3.access.key.id and rookery.remote.s3.secret.access.key belong together. Set both, or neither.");
        }
        if (id.isPresent() && profile.isPresent()) {
            throw new StartupException("Both rookery.remote.s3.profile and an access key are set. Remove one of them.");
        }
        return new S3Location(
                url.getAuthority(),
                Stream.of(url.getPath().split("/"))
                        .filter(part -> !part.isEmpty())
                        .map(part -> part + "/")
                        .collect(Collectors.joining()),
                endpoint,
                settings.get(RemoteStorageSettings.REGION),
                settings.get(RemoteStorageSettings.PATH_STYLE).orElse(endpoint.isPresent()),
                id.map(given -> new S3Location.Keys(given, secret.orElseThrow())),
                profile);
    }

    private static Optional<URI> parse(String text) {
        try {
            return Optional.of(new URI(text))
                    .filter(url -> !url.isOpaque()
                            && url.getUserInfo() == null
                            && url.getQuery() == null
                            && url.getFragment() == null);
        } catch (URISyntaxException malformed) {
            return Optional.empty();
        }
    }

    private static void requireClient() {
        try {
            Class.forName(S3_CLIENT, false, RemoteStorage.class.getClassLoader());
        } catch (ClassNotFoundException absent) {
            throw new StartupException(
                    "rookery.remote.url names an S3 bucket, but the S3 client is not on the class path. The test kit does not carry it: use file:///PATH there.",
                    absent);
        }
    }
}
