package io.rookery.tiering.store.open;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.runtime.StartupException;
import io.rookery.settings.BrokerDescriptions;
import io.rookery.settings.BrokerSettings;
import io.rookery.tiering.store.s3.S3Location;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RemoteStorageTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            url=s3://id:hush@bucket/prefix                          | must be s3://BUCKET/PREFIX
            url=s3://id:hush/x@bucket                               | must be s3://BUCKET/PREFIX
            url=s3://bucket?secret=hush                             | must be s3://BUCKET/PREFIX
            url=s3:///hush                                          | must be s3://BUCKET/PREFIX
            url=file://hush/path                                    | must be s3://BUCKET/PREFIX
            url=file:hush                                           | must be s3://BUCKET/PREFIX
            url=/hush                                               | must be s3://BUCKET/PREFIX
            url=s3://b s3.endpoint=http://id:hush@127.0.0.1         | endpoint must be
            url=s3://b s3.endpoint=hush:9000                        | endpoint must be
            url=s3://b s3.secret.access.key=hush                    | Set both, or neither
            url=s3://b s3.access.key.id=a s3.secret.access.key=hush s3.profile=p | Remove one of them
            s3.region=eu-west-1                                     | rookery.remote.url is not set
            """)
    void whatCannotWorkStopsTheStartAndIsNotQuoted(String given, String objection) {
        assertThatThrownBy(() -> RemoteStorage.of(settings(true, given)))
                .isInstanceOf(StartupException.class)
                .hasMessageContaining(objection)
                .hasMessageNotContaining("hush");
    }

    @Test
    void anAddressAloneTiersNothing() {
        assertThat(RemoteStorage.of(settings(false, "url=file:///share"))).isEmpty();
        assertThat(RemoteStorage.of(settings(true, "url=file:///share"))).isPresent();
    }

    @Test
    void anEndpointBringsPathStyleUnlessThatIsTurnedOff() {
        assertThat(locate("s3://b", "s3.region=eu-west-1"))
                .returns("", S3Location::prefix)
                .returns(false, S3Location::pathStyle);
        assertThat(locate("s3://b//a%20b/c", "s3.endpoint=http://127.0.0.1:9"))
                .returns("a b/c/", S3Location::prefix)
                .returns(true, S3Location::pathStyle);
        assertThat(locate("s3://b", "s3.endpoint=http://127.0.0.1:9 s3.path.style=false")
                        .pathStyle())
                .isFalse();
    }

    @Test
    void keysAreNeverShown() {
        String keys = "url=s3://b s3.access.key.id=hush1 s3.secret.access.key=hush2";

        assertThat(locate("s3://b", keys).toString()).doesNotContain("hush");
        assertThat(BrokerDescriptions.ofBroker(settings(true, keys)).toString())
                .contains("rookery.remote.s3.secret.access.key")
                .doesNotContain("hush");
    }

    private static S3Location locate(String url, String given) {
        return RemoteStorage.locate(URI.create(url), settings(false, given));
    }

    private static BrokerSettings settings(boolean enabled, String given) {
        Map<String, String> all = new HashMap<>(Map.of(
                "zookeeper.connect", "127.0.0.1:1", "remote.log.storage.system.enable", String.valueOf(enabled)));
        Stream.of(given.split(" "))
                .map(pair -> pair.split("=", 2))
                .forEach(pair -> all.put("rookery.remote." + pair[0], pair[1]));
        return BrokerSettings.of(all);
    }
}
