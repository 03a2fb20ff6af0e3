package io.parquetfileset.storage.hadoop;

import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.storage.Access;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;

/** Hadoop's settings, in layers: its defaults, ours, the user's files, and what the credentials require. */
public final class HadoopConfigurations {
    private HadoopConfigurations() {}

    /** The user's files alone. */
    public static Configuration given(Access access) {
        Configuration given = new Configuration(false);
        for (String file : access.hadoopResources()) {
            if (!Files.isReadable(Path.of(file))) {
                throw new FileSetException("[%s] in Hadoop Configuration Resources cannot be read.".formatted(file));
            }
            given.addResource(new org.apache.hadoop.fs.Path(Path.of(file).toUri()));
        }
        return given;
    }

    public static Configuration of(Access access, Map<String, String> preferred, Map<String, String> required) {
        Configuration configuration = new Configuration();
        configuration.setClassLoader(HadoopConfigurations.class.getClassLoader());
        preferred.forEach(configuration::set);
        given(access).forEach(setting -> configuration.set(setting.getKey(), setting.getValue()));
        required.forEach(configuration::set);
        return configuration;
    }
}
