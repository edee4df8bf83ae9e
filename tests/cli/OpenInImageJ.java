import ij.ImagePlus;
import ij.ImageStack;
import ij.io.Opener;
import ij.measure.Calibration;
import ij.process.ImageProcessor;
import ij.process.LUT;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Properties;

/**
 * Opens each TIFF in ImageJ. FILE.properties gets what ImageJ knows of it, and FILE.pixels its
 * samples as big-endian floats: slice by slice, with the three of an RGB pixel together.
 */
public class OpenInImageJ {
    public static void main(String[] paths) throws IOException {
        for (String path : paths) {
            ImagePlus image = new Opener().openImage(path);
            writeProperties(image, path + ".properties");
            writePixels(image, path + ".pixels");
        }
    }

    static void writeProperties(ImagePlus image, String path) throws IOException {
        Calibration c = image.getCalibration();
        int[] luts = Arrays.stream(image.getLuts()).mapToInt(OpenInImageJ::hash).toArray();
        Object[] pairs = {
            "dimensions", Arrays.toString(image.getDimensions()),
            "bits", image.getBitDepth(),
            "hyperstack", image.isHyperStack(),
            "mode", image.getCompositeMode(),
            "units", c.getXUnit() + " " + c.getYUnit() + " " + c.getZUnit(),
            "voxel", c.pixelWidth + " " + c.pixelHeight + " " + c.pixelDepth,
            "origin", c.xOrigin + " " + c.yOrigin + " " + c.zOrigin,
            "interval", c.frameInterval + " " + c.getTimeUnit(),
            "function", c.getFunction() + " " + Arrays.toString(c.getCoefficients()),
            "range", image.getDisplayRangeMin() + " " + image.getDisplayRangeMax(),
            "luts", Arrays.toString(luts),
            "label", image.getStack().getSliceLabel(image.getStackSize()),
            "notes", image.getInfoProperty(),
            "selection", image.getRoi(),
        };
        Properties properties = new Properties();
        for (int i = 0; i < pairs.length; i += 2)
            properties.setProperty((String) pairs[i], String.valueOf(pairs[i + 1]));
        try (Writer out =
                 new OutputStreamWriter(new FileOutputStream(path), StandardCharsets.UTF_8)) {
            properties.store(out, null);
        }
    }

    static int hash(LUT lut) {
        return Arrays.hashCode(lut.getBytes()) + Double.hashCode(lut.max);
    }

    static void writePixels(ImagePlus image, String path) throws IOException {
        ImageStack stack = image.getStack();
        boolean signed = image.getCalibration().isSigned16Bit();
        try (DataOutputStream out =
                 new DataOutputStream(new BufferedOutputStream(new FileOutputStream(path)))) {
            for (int slice = 1; slice <= stack.getSize(); slice++) {
                ImageProcessor plane = stack.getProcessor(slice);
                for (int i = 0; i < plane.getPixelCount(); i++) {
                    if (image.getBitDepth() != 24)
                        out.writeFloat(signed ? plane.get(i) - 32768 : plane.getf(i));
                    else
                        for (int shift = 16; shift >= 0; shift -= 8)
                            out.writeFloat(plane.get(i) >> shift & 255);
                }
            }
        }
    }
}
