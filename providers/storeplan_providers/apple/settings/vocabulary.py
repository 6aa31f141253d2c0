"""The manifest's words for Apple's, where checking a manifest needs them too."""

# Each device family, with the platform whose version runs on it.
DEVICES = {
    "iphone": "ios",
    "ipad": "ios",
    "apple_watch": "ios",
    "apple_tv": "tvos",
    "mac": "macos",
    "vision": "visionos",
}
FEATURES = (
    *("voiceover", "voice_control", "larger_text", "dark_interface", "differentiate_without_color_alone"),
    *("sufficient_contrast", "reduced_motion", "captions", "audio_descriptions"),
)
