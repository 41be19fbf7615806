//! The plugin in whole apps with no window, judged by the pixels that come back. One binary, since each links Bevy.

mod capture;
mod long_exposure;
mod rig;
mod settings;
mod sharp;
mod trail;
mod velocity;

use std::time::Duration;

use bevy::camera::{Hdr, ScalingMode, Viewport};
use bevy::prelude::*;
use bevy_slowshutter::*;
use rig::*;
use slowshutter_tests::streak;
