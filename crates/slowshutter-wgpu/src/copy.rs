use crate::draw::Draw;
use crate::{Context, Error, Role, Transfer, View};

impl Context {
    /// Records a copy of `source` into `target`, converted to the target's format, transfer and kind of alpha. It is
    /// for keeping a centre frame, or for saving a result.
    pub fn copy(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        source: impl Into<View>,
        target: impl Into<View>,
    ) -> Result<(), Error> {
        let (source, target) = (source.into(), target.into());
        source.check(Role::Source)?;
        target.check_sized(Role::Target, source.size())?;
        source.check_apart(Role::Source, &target)?;
        copy(self, encoder, &source, &target, target.premultiplied);
        Ok(())
    }
}

/// What an effect does when it is off. It is exact if the formats are the same.
pub(crate) fn pass_through(context: &Context, encoder: &mut wgpu::CommandEncoder, source: &View, target: &View) {
    if !source.shares_texture_with(target) {
        copy(context, encoder, source, target, source.premultiplied);
    }
}

fn copy(context: &Context, encoder: &mut wgpu::CommandEncoder, source: &View, target: &View, premultiplied: bool) {
    let space = if premultiplied == source.premultiplied { source.in_shader() } else { Transfer::Linear };
    Draw::new("slowshutter copy")
        .source(source, space)
        .conversion("TO_TARGET", space, target.in_shader())
        .constant("TO_STRAIGHT", source.premultiplied && !premultiplied)
        .constant("TO_PREMULTIPLIED", !source.premultiplied && premultiplied)
        .code(include_str!("shaders/copy.wgsl"))
        .record(context, encoder, &[target]);
}
